// darkmatter client add, revoke and list.
#include <fmt/format.h>

#include <set>

#include "cli/commands.h"
#include "cli/enrolment.h"
#include "cli/output.h"
#include "store/admin.h"
#include "store/keys.h"

namespace darkmatter {
namespace {

struct AddOptions {
  std::string name;
  std::vector<std::string> keys;
  bool all_keys = false;
  bool is_operator = false;
  std::string quota = "none";
};

struct RevokeOptions {
  std::string name;
};

std::string KeysOf(const Rights& rights) {
  return rights.all_keys ? "(all)" : fmt::format("{}", fmt::join(rights.keys, ","));
}

StatusOr<Rights> RightsFrom(const AddOptions& options) {
  if (options.all_keys && !options.keys.empty()) {
    return BadInput("give --key or --all-keys, not both");
  }
  Rights rights{.all_keys = options.all_keys, .is_operator = options.is_operator};
  for (const std::string& key : std::set(options.keys.begin(), options.keys.end())) {
    DM_ASSIGN(rights.keys.emplace_back(), ParseName(key));
  }
  if (!rights.all_keys && rights.keys.empty()) rights.keys = {"default"};
  DM_ASSIGN(rights.quota, ParseQuota(options.quota));
  return rights;
}

// Possible only where the server's keys are at hand.
void WarnAboutKeys(const Home& home, const Rights& rights) {
  const StatusOr<KeyRing> ring = KeyRing::Load(home.server());
  if (!ring.ok()) return;
  for (const std::string& name : rights.keys) {
    if (!ring->Find(name).ok()) Warn(fmt::format("the server has no key {} yet", Quoted(name)));
  }
  for (const StoredKey& stored : ring->keys()) {
    if (rights.MayUse(stored.name) && stored.policy == Policy::kTrusted &&
        stored.key->dark_matter() != nullptr) {
      Warn(
          fmt::format("the key {} is trusted, so this client can recover it", Quoted(stored.name)));
    }
  }
}

Status PrintPending(const std::vector<PendingBundle>& pending) {
  if (pending.empty()) return OkStatus();
  DM_TRY(
      Print("\nThis is NOT yet in effect. Copy each bundle by a secure channel, apply it to "
            "every replica, and delete it:\n"));
  for (const auto& [party, path] : pending) {
    DM_TRY(Print("  {}: darkmatter apply {}\n", party, ShellWord(path)));
  }
  return OkStatus();
}

Status Add(const Home& home, const AddOptions& options) {
  DM_ASSIGN(const std::string name, ParseName(options.name));
  DM_ASSIGN(const Rights rights, RightsFrom(options));
  DM_TRY(RequireFolder(home.admin()));
  const Home own_home{home.root / "clients" / name};
  DM_ASSIGN(const auto pending, Enrol(home, name, rights, own_home.client()));

  WarnAboutKeys(home, rights);
  const bool by_default = options.keys.empty() && !options.all_keys;
  DM_TRY(Print(
      "Added the client {}. Keys that it may use: {}{}\n"
      "Its home is {}, which holds its secret. Move that folder to the client's host, and try:\n"
      "  darkmatter --home {} status\n",
      name, KeysOf(rights), by_default ? " (choose others with --key or --all-keys)" : "",
      Shown(own_home.root), ShellWord(own_home.root)));
  return PrintPending(pending);
}

Status RevokeClient(const Home& home, const RevokeOptions& options) {
  DM_TRY(RequireFolder(home.admin()));
  DM_ASSIGN(const auto pending, Revoke(home, options.name));
  DM_TRY(Print("Revoked the client {}.\n", options.name));
  return PrintPending(pending);
}

Status List(const Home& home) {
  DM_TRY(RequireFolder(home.admin()));
  DM_ASSIGN(const std::vector<Grant> grants, LoadGrants(home.admin()));
  std::vector<std::vector<std::string>> rows = {{"NAME", "STATE", "KEYS", "OPERATOR", "QUOTA"}};
  for (const Grant& grant : grants) {
    if (grant.revoked) {
      rows.push_back({grant.name, "revoked"});
    } else {
      rows.push_back({grant.name, "active", KeysOf(grant), grant.is_operator ? "yes" : "no",
                      FormatQuota(grant.quota)});
    }
  }
  return PrintTable(rows);
}

void DeclareAdd(Command parent) {
  Command command =
      parent.Add("add", "Make a credential, in a new home at HOME/clients/NAME",
                 {"darkmatter client add webapp --key passwords",
                  "darkmatter client add reports --key default --key bulk --quota 1000000/day"});
  AddOptions& options = command.Runs(Add);
  command.Argument("NAME", options.name, "The client's name");
  command.Option("--key", "NAME", options.keys, "A key that it may use, instead of `default`");
  command.Flag("--all-keys", options.all_keys, "Let it use every key, now and to come");
  command.Flag("--operator", options.is_operator, "Exempt it from each key's client quota");
  command.Option("--quota", "QUOTA", options.quota,
                 "Its evaluations over all keys, as [BURST,]COUNT/UNIT");
}

}  // namespace

void DeclareClient(Command parent) {
  Command client = parent.Add(
      "client", "Add, revoke and list clients",
      {"darkmatter client add webapp --key passwords", "darkmatter client revoke webapp"});
  DeclareAdd(client);

  Command revoke = client.Add("revoke", "Shut a client out, open streams included",
                              {"darkmatter client revoke webapp"});
  revoke.Argument("NAME", revoke.Runs(RevokeClient).name, "The client's name");

  client.Add("list", "List the clients and their rights", {"darkmatter client list"}).Runs(List);
}

}  // namespace darkmatter
