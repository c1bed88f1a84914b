#include "store/whole_key.h"

#include "core/rfc9497/server.h"
#include "core/split/key_share.h"
#include "store/identity.h"
#include "store/keys.h"

namespace darkmatter {
namespace {

// The RFC 9497 half of hybrid, under the sum of the servers' scalars.
StatusOr<SecretBytes> GroupOutputs(std::span<const StoredKey> parts, const Batch& batch,
                                   std::span<const ByteView> digests) {
  SecretBytes outputs;
  const size_t run = batch.inputs_per_tweak();
  for (size_t i = 0; i < batch.tweaks.size(); ++i) {
    rfc9497::Scalar sum;
    for (const StoredKey& part : parts) {
      sum = rfc9497::AddScalars(sum, part.share->GroupKey(batch.tweaks[i]));
    }
    DM_ASSIGN(const SecretBytes more, rfc9497::Evaluate(sum, digests.subspan(i * run, run)));
    Append(outputs, more);
  }
  return outputs;
}

}  // namespace

StatusOr<Outputs> WholeKey::Evaluate(const Batch& batch) const {
  if (stored().key) return stored().key->Evaluate(batch);
  DM_TRY(batch.Validate());
  Bits keys = stored().share->WeakKeys(batch.tweaks);
  for (const StoredKey& part : std::span(parts_).subspan(1)) {
    keys ^= part.share->WeakKeys(batch.tweaks);
  }
  const Function& function = stored().share->function();
  const InputDigests digests = function.HashInputs(batch);
  const Trits y = function.matrix() *
                  function.ring().Multiply(keys, function.expander().Expand(digests.FirstHalves()));
  SecretBytes group_outputs;
  if (suite() == Suite::kHybrid) {
    DM_ASSIGN(group_outputs, GroupOutputs(parts_, batch, digests.Views()));
  }
  return function.HashOutputs(digests, y, group_outputs);
}

StatusOr<std::shared_ptr<const WholeKey>> LoadWholeKey(const Home& home,
                                                       std::string_view reference) {
  const std::vector<size_t> present = home.PresentServers();
  if (present.empty()) return RequireFolder(home.server());
  DM_ASSIGN(const Identity identity, LoadIdentity(home.server(present.front())));

  std::vector<StoredKey> parts;
  std::string wanted(reference);
  for (size_t index = 1; index <= identity.topology.servers; ++index) {
    const Path folder = home.server(index);
    if (!Exists(folder)) {
      return BadInput(
          "the key is split among {} servers, and there is no folder {}; this needs every "
          "server's folder in one home",
          identity.topology.servers, Shown(folder));
    }
    DM_ASSIGN(const KeyRing ring, KeyRing::Load(folder));
    const StatusOr<const StoredKey*> found = ring.Find(wanted);
    if (!found.ok())
      return index == 1 ? found.status() : WithContext(Shown(folder), found.status());
    const StoredKey& part = parts.emplace_back(**found);
    if (part.share && part.share->index() + 1 != index) {
      return BadInput("{} belongs to {}", Shown(folder), ServerParty(part.share->index() + 1));
    }
    wanted = fmt::format("{}@{}", part.name, ToHex(part.id()));
  }
  return std::make_shared<const WholeKey>(std::move(parts));
}

}  // namespace darkmatter
