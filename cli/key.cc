// darkmatter key new, pin and list.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/seed_file.h"
#include "core/base/random.h"
#include "core/rfc9497/server.h"
#include "ledger/ledger.h"
#include "store/config.h"
#include "store/keys.h"
#include "store/pins.h"

namespace darkmatter {
namespace {

struct NewOptions {
  std::string name;
  std::string suite = "dm256";
  std::string clients = "checked";
  std::optional<std::string> mode;
  std::optional<std::string> seed_file;
  std::string client_quota = "none";
  std::string tweak_quota = "none";
};

struct PinOptions {
  std::string name;
  std::optional<std::string> mode;
  std::string public_key;
};

struct ListOptions {
  bool json = false;
};

// Nothing unless the key proves its answers.
std::optional<Pin> PinOf(const Key& key) {
  const rfc9497::Server* server = key.ristretto();
  if (server == nullptr || server->mode() == rfc9497::Mode::kOprf) return std::nullopt;
  Pin pin{.mode = server->mode()};
  std::ranges::copy(server->public_key(), pin.public_key.begin());
  return pin;
}

std::string PinCommand(std::string_view name, const Pin& pin) {
  return fmt::format("darkmatter key pin {} --mode {} {}", name, Name(pin.mode),
                     ToHex(pin.public_key));
}

// Those of this home's folders that hold pins.
std::vector<Path> PinFolders(const Home& home) {
  std::vector<Path> folders = {home.client(), home.admin()};
  std::erase_if(folders, [](const Path& folder) { return !Exists(folder); });
  return folders;
}

void WarnOfWeakness(const StoredKey& stored) {
  if (stored.key->suite() == Suite::kDm256Circulant) {
    Warn(
        "dm256-circulant is the paper's own choice, kept for comparing figures; a published "
        "attack recovers such a key in about 2^89 work, so use dm256 for real data");
  }
  if (stored.policy == Policy::kTrusted && stored.key->dark_matter() != nullptr) {
    Warn("any client that may use a trusted key can recover it with a few chosen queries");
  }
}

Status New(const Home& home, const NewOptions& options) {
  StoredKey stored;
  DM_ASSIGN(stored.name, ParseName(options.name));
  DM_ASSIGN(const Suite suite, ParseSuite(options.suite));
  if (options.mode && suite != Suite::kRistretto255) {
    return BadInput("--mode goes only with --suite ristretto255");
  }
  DM_ASSIGN(const rfc9497::Mode mode, rfc9497::ParseMode(options.mode.value_or("oprf")));
  DM_ASSIGN(stored.policy, ParsePolicy(options.clients));
  DM_ASSIGN(stored.client_quota, ParseQuota(options.client_quota));
  DM_ASSIGN(stored.tweak_quota, ParseQuota(options.tweak_quota));
  DM_ASSIGN(const Seed seed, options.seed_file ? ReadSeedFile(*options.seed_file) : RandomSeed());
  DM_ASSIGN(stored.key, Key::Create(suite, seed, mode));
  DM_TRY(RequireFolder(home.server()));
  DM_TRY(AddKey(home.server(), stored, seed));

  WarnOfWeakness(stored);
  DM_TRY(Print("Made the key {} ({}, {}), with id {}.\nBack up {} now.\n", stored.name, Name(suite),
               Name(stored.policy), ToHex(stored.key->id()), Shown(home.server() / "keys")));
  if (const std::optional<Pin> pin = PinOf(*stored.key)) {
    DM_TRY(
        Print("Clients check its proofs against its public key. In each other client's home, "
              "run:\n  {}\n",
              PinCommand(stored.name, *pin)));
    for (const Path& folder : PinFolders(home)) DM_TRY(SavePin(folder, stored.name, *pin));
  }
  return OkStatus();
}

Status PinKey(const Home& home, const PinOptions& options) {
  if (!options.mode) return BadInput("give the key's mode: --mode voprf or --mode poprf");
  Pin pin;
  DM_ASSIGN(pin.mode, rfc9497::ParseMode(*options.mode));
  if (!ReadHex(options.public_key, pin.public_key)) {
    return BadInput("a public key is 64 hex digits; copy it from `darkmatter key list`");
  }
  DM_TRY(pin.Validate());

  const std::vector<Path> folders = PinFolders(home);
  if (folders.empty()) return RequireFolder(home.client());
  for (const Path& folder : folders) {
    DM_ASSIGN(const std::optional<Pin> pinned, LoadPin(folder, options.name));
    if (pinned && pinned != pin) {
      return BadInput(
          "{} already has a different pin; if the key really was replaced, delete "
          "pins/{}.pin in {} first",
          Quoted(options.name), options.name, Shown(folder));
    }
  }
  for (const Path& folder : folders) DM_TRY(SavePin(folder, options.name, pin));
  return Print("Pinned the key {}.\n", options.name);
}

// A key, and its count of evaluations if that could be read.
struct Listed {
  StoredKey stored;
  std::optional<uint64_t> evaluations;
};

Status CountEvaluations(const Path& server_folder, std::vector<Listed>& keys) {
  DM_ASSIGN(const ServerConfig config, LoadServerConfig(server_folder));
  DM_ASSIGN(const auto ledger, Ledger::Open({.redis_url = config.redis.value_or(""),
                                             .state_dir = config.state_dir,
                                             .read_only = true}));
  for (auto& [stored, evaluations] : keys) {
    DM_ASSIGN(evaluations, ledger->Evaluations(stored.key->id()));
    if (*evaluations >= kEvaluationWarning) {
      Warn(fmt::format("the key {} has made {} evaluations, and is refused at {} (2^40); rotate it",
                       Quoted(stored.name), *evaluations, kEvaluationLimit));
    }
  }
  return OkStatus();
}

Status PrintJson(const std::vector<Listed>& keys) {
  auto list = nlohmann::ordered_json::array();
  for (const auto& [stored, evaluations] : keys) {
    nlohmann::ordered_json& item = list.emplace_back();
    item["name"] = stored.name;
    item["id"] = ToHex(stored.key->id());
    item["suite"] = Name(stored.key->suite());
    if (const rfc9497::Server* server = stored.key->ristretto()) {
      item["mode"] = Name(server->mode());
      item["public_key"] = ToHex(server->public_key());
    }
    item["clients"] = Name(stored.policy);
    item["client_quota"] = FormatQuota(stored.client_quota);
    item["tweak_quota"] = FormatQuota(stored.tweak_quota);
    item["evaluations"] = evaluations ? nlohmann::ordered_json(*evaluations) : nullptr;
  }
  return Print("{}\n", list.dump(2));
}

Status PrintText(const std::vector<Listed>& keys) {
  std::vector<std::vector<std::string>> rows = {
      {"NAME", "ID", "SUITE", "CLIENTS", "CLIENT QUOTA", "TWEAK QUOTA", "EVALUATIONS"}};
  std::string pins;
  for (const auto& [stored, evaluations] : keys) {
    std::string suite(Name(stored.key->suite()));
    if (const rfc9497::Server* server = stored.key->ristretto()) {
      suite += fmt::format("/{}", Name(server->mode()));
    }
    rows.push_back({stored.name, ToHex(stored.key->id()), suite, std::string(Name(stored.policy)),
                    FormatQuota(stored.client_quota), FormatQuota(stored.tweak_quota),
                    evaluations ? std::to_string(*evaluations) : "unknown"});
    if (const auto pin = PinOf(*stored.key)) {
      pins += fmt::format("  {}\n", PinCommand(stored.name, *pin));
    }
  }
  DM_TRY(PrintTable(rows));
  return pins.empty() ? OkStatus() : Print("\nClients pin the public keys with:\n{}", pins);
}

Status List(const Home& home, const ListOptions& options) {
  DM_TRY(RequireFolder(home.server()));
  DM_ASSIGN(const KeyRing ring, KeyRing::Load(home.server()));
  std::vector<Listed> keys;
  for (const StoredKey& stored : ring.keys()) keys.push_back({stored});
  if (const Status counted = CountEvaluations(home.server(), keys); !counted.ok()) {
    Warn(fmt::format("cannot count evaluations: {}", Message(counted)));
  }
  return options.json ? PrintJson(keys) : PrintText(keys);
}

void DeclareNew(Command parent) {
  Command command =
      parent.Add("new", "Make a key, which a running server picks up",
                 {"darkmatter key new emails",
                  "darkmatter key new logins --suite hybrid --tweak-quota 20,100/hour",
                  "darkmatter key new tokens --suite ristretto255 --mode voprf"});
  NewOptions& options = command.Runs(New);
  command.Argument("NAME", options.name, "The key's name");
  command.Option("--suite", "SUITE", options.suite,
                 "dm256, dm320, hybrid, dm256-circulant or ristretto255");
  command.Option("--clients", "POLICY", options.clients,
                 "checked, or trusted: faster, but a client can recover the key");
  command.Option("--mode", "MODE", options.mode,
                 "For ristretto255: oprf (default), voprf or poprf");
  command.Option("--seed-file", "FILE", options.seed_file,
                 "Take the seed from a file of 64 hex digits, instead of at random");
  command.Option("--client-quota", "QUOTA", options.client_quota,
                 "Evaluations for each client, as [BURST,]COUNT/UNIT");
  command.Option("--tweak-quota", "QUOTA", options.tweak_quota,
                 "The same for each tweak, and so each password record");
}

void DeclarePin(Command parent) {
  Command command = parent.Add("pin", "Record the public key of a voprf or poprf key at a client",
                               {"darkmatter key pin tokens --mode voprf PUBLIC_KEY"});
  PinOptions& options = command.Runs(PinKey);
  command.Argument("NAME", options.name, "The key's name");
  command.Argument("PUBLIC_KEY", options.public_key, "64 hex digits, from `key new` or `key list`");
  command.Option("--mode", "MODE", options.mode, "voprf or poprf (required)");
}

}  // namespace

void DeclareKey(Command parent) {
  Command key = parent.Add("key", "Make, pin and list keys",
                           {"darkmatter key new emails", "darkmatter key list"});
  DeclareNew(key);
  DeclarePin(key);
  Command list = key.Add("list", "List the server's keys, with their quotas and use",
                         {"darkmatter key list", "darkmatter key list --json"});
  list.Flag("--json", list.Runs(List).json, "Print JSON");
}

}  // namespace darkmatter
