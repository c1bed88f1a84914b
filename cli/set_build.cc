// darkmatter set build.
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/set_lines.h"
#include "client/client.h"
#include "client/set_items.h"
#include "core/base/random.h"
#include "rpc/process.h"
#include "store/identity.h"
#include "store/keys.h"
#include "store/set_folder.h"
#include "store/set_pin.h"
#include "store/signing_key.h"
#include "store/whole_key.h"

namespace darkmatter {
namespace {

struct Options {
  std::string name;
  std::optional<std::string> file;
  std::string key = "default";
  std::vector<std::string> normalize;
  uint64_t rate_bits = FilterShape::kDefaultRateBits;
  std::optional<std::string> sign;
};

struct KeyAccess {
  std::unique_ptr<Client> client;  // null if the key is here
  std::unique_ptr<Evaluator> evaluator;
};

StatusOr<KeyAccess> OpenKey(const Home& home, std::string_view reference) {
  DM_ASSIGN(const KeyRing ring, KeyRing::Load(home.server()));
  DM_ASSIGN(const StoredKey* stored, ring.Find(reference));
  if (stored->tweak_quota) {
    Warn(fmt::format("all clients' checks of this set will share one tweak quota of {}",
                     FormatQuota(stored->tweak_quota)));
  }
  KeyAccess access;
  DM_ASSIGN(const Identity identity, LoadIdentity(home.server()));
  if (home.PresentServers().size() >= identity.topology.servers) {
    DM_ASSIGN(std::shared_ptr<const WholeKey> key, LoadWholeKey(home, reference));
    access.evaluator = LocalEvaluator(std::move(key), CoreCount());
  } else {
    StatusOr<std::unique_ptr<Client>> client = Client::Create(home.client());
    if (!client.ok()) {
      return WithContext("a share of the key is on another host, so this needs a client",
                         client.status());
    }
    access.client = *std::move(client);
    DM_ASSIGN(access.evaluator, access.client->Open(reference));
  }
  return access;
}

std::string_view Rule(const SetHeader& header) {
  return header.normalizer ? header.normalizer->ToString() : "(exact bytes)";
}

// A build inherits nothing, so a forgotten flag could open a set to more clients, or shut some out.
void WarnOfChanges(const SetHeader& before, const SetHeader& after, bool is_signed) {
  if (before.key_name != after.key_name) {
    Warn(fmt::format("the set's key changes from {} to {}", before.key_name, after.key_name));
  }
  if (before.normalizer != after.normalizer) {
    Warn(fmt::format("the set's normalisation changes from {} to {}", Rule(before), Rule(after)));
  }
  if (before.is_signed && !is_signed) {
    Warn("the set was signed, and without --sign the clients that pin it will refuse it");
  }
}

Status Build(const Home& home, const Options& options) {
  SetHeader header = {.shape = {.rate_bits = static_cast<uint32_t>(options.rate_bits)}};
  DM_ASSIGN(header.name, ParseName(options.name));
  if (!options.normalize.empty()) {
    DM_ASSIGN(header.normalizer, Normalizer::Parse(options.normalize));
  }
  std::optional<signature::SecretKey> signer;
  if (options.sign) {
    DM_ASSIGN(signer, LoadSigningKey(*options.sign));
    DM_TRY(RequireSoundScheme(signer->scheme()));
  }
  DM_ASSIGN(SetLines lines, SetLines::Open(options.file));
  DM_TRY(RequireFolder(home.server()));

  DM_ASSIGN(const KeyAccess key, OpenKey(home, options.key));
  header.key_name = key.evaluator->key().name;
  header.key_id = key.evaluator->key().id;
  FillRandom(header.salt);
  if (const Status tweak = key.evaluator->key().ValidateTweak(header.Tweak()); !tweak.ok()) {
    return WithContext("a set needs a tweak of its own", tweak);
  }
  if (const auto before = PublishedSet::Open(home.server(), header.name); before.ok()) {
    WarnOfChanges(before->head().header, header, signer.has_value());
  }

  DM_ASSIGN(const BuiltFilter filter,
            BuildFilter(*key.evaluator, header, lines.name(), lines.Source(header)));
  if (filter.shape.members == 0) Warn("the set is empty");
  DM_ASSIGN(const uint64_t version, PublishSet(home.server(), header, filter, signer));
  return Print(
      "Published the set {}, version {}, {}.\n"
      "{} members in {} bytes, under the key {}, with a false-positive rate of 2^-{}.\n",
      header.name, version, signer ? "signed" : "unsigned", filter.shape.members,
      filter.bytes.size(), header.KeyVersion(), filter.shape.rate_bits);
}

}  // namespace

void DeclareSetBuild(Command set) {
  Command command =
      set.Add("build", "Publish a set, or replace one; a running server picks it up",
              {"darkmatter set build breached passwords.txt",
               "darkmatter set build users --key contacts --normalize email emails.txt",
               "darkmatter set build breached --sign publisher.key passwords.txt"});
  Options& options = command.Runs(Build);
  command.Argument("NAME", options.name, "The set's name");
  command.Argument("FILE", options.file,
                   "One member a line, blank lines aside; by default, standard input");
  command.Option("--key", "NAME", options.key,
                 "The key, or NAME@ID; the clients that may use it may check the set");
  command.Option("--normalize", "RULE", options.normalize,
                 "Unicode NFC and then none, trim, lower or email, here and at every check; "
                 "without it, bytes must match exactly");
  command.Option("--false-positive-bits", "N", options.rate_bits, 1, FilterShape::kMaxRateBits,
                 "A false-positive rate of 2^-N, at N + 6 bits a member");
  command.Option("--sign", "KEYFILE", options.sign, "Sign it with a key from `sig keygen`");
}

}  // namespace darkmatter
