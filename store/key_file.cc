#include "store/key_file.h"

#include "core/rfc9497/server.h"
#include "store/fields.h"

namespace darkmatter {
namespace {

constexpr std::string_view kKind = "key";

}  // namespace

StatusOr<StoredKey> ParseKeyFile(std::string_view name, ByteView text) {
  FieldReader fields(text, kKind);
  const Suite suite = fields.Read("suite", ParseSuite);
  const rfc9497::Mode mode = suite == Suite::kRistretto255 ? fields.Read("mode", rfc9497::ParseMode)
                                                           : rfc9497::Mode::kOprf;
  KeyId id{};
  fields.ReadBytes("id", id);
  Seed seed;
  fields.ReadBytes("seed", seed);
  StoredKey stored{.name = std::string(name),
                   .policy = fields.Read("clients", ParsePolicy),
                   .client_quota = fields.Read("client_quota", ParseQuota),
                   .tweak_quota = fields.Read("tweak_quota", ParseQuota)};
  DM_TRY(fields.Finish());

  DM_ASSIGN(stored.key, Key::Create(suite, seed, mode));
  if (stored.key->id() != id) {
    return BadInput(
        "the seed does not give the key's id, so the file is damaged; restore it from "
        "a backup");
  }
  return stored;
}

SecretBytes FormatKeyFile(const StoredKey& stored, const Seed& seed) {
  FieldWriter fields(kKind,
                     "A secret key. Back it up. Only `clients` and the quotas may be edited.");
  fields.Add("suite", Name(stored.key->suite()));
  if (const rfc9497::Server* server = stored.key->ristretto()) {
    fields.Add("mode", Name(server->mode()));
  }
  fields.AddBytes("id", stored.key->id());
  fields.AddBytes("seed", seed);
  fields.Add("clients", Name(stored.policy));
  fields.Add("client_quota", FormatQuota(stored.client_quota));
  fields.Add("tweak_quota", FormatQuota(stored.tweak_quota));
  return fields.text();
}

}  // namespace darkmatter
