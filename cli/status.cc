// darkmatter status.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/output.h"
#include "client/client.h"
#include "core/base/random.h"

namespace darkmatter {
namespace {

struct Options {
  bool json = false;
};

struct Check {
  std::string name;
  std::string subject;
  Status status;
};

// One evaluation, under a tweak that nothing else has, shows that dealer and server work together.
// A quota that refuses it has shown that too.
Status TryEvaluation(Client& client, const std::string& key) {
  const std::string tweak = RandomBytes(16);
  const ByteView input = "status";
  const Status status = client.Evaluate(key, {{&tweak, 1}, {&input, 1}}).status();
  return QuotaWait(status) ? OkStatus() : status;
}

Status PrintJson(const Client& client, const std::vector<Check>& checks,
                 const std::vector<KeyInfo>& keys, bool ok) {
  nlohmann::ordered_json report = {{"ok", ok}, {"client", client.name()}};
  for (const auto& [name, subject, status] : checks) {
    report[name] = {{name == "evaluation" ? "key" : "address", subject}, {"ok", status.ok()}};
    if (!status.ok()) report[name]["error"] = Message(status);
  }
  report["keys"] = nlohmann::ordered_json::array();
  for (const KeyInfo& key : keys) {
    report["keys"].push_back({{"name", key.name},
                              {"id", ToHex(key.id)},
                              {"suite", Name(key.suite)},
                              {"clients", Name(key.policy)}});
  }
  return Print("{}\n", report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
}

Status PrintText(const Client& client, const std::vector<Check>& checks,
                 const std::vector<KeyInfo>& keys) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(checks.size());
  for (const auto& [name, subject, status] : checks) {
    rows.push_back({name, subject, status.ok() ? "ok" : std::string(Message(status))});
  }
  DM_TRY(PrintTable(rows));
  if (!checks.front().status.ok()) return OkStatus();
  if (keys.empty()) {
    return Print("\nClient {} may use no key; `darkmatter client add --key` grants one.\n",
                 client.name());
  }

  rows = {{"NAME", "ID", "SUITE", "CLIENTS"}};
  for (const KeyInfo& key : keys) {
    rows.push_back(
        {key.name, ToHex(key.id), std::string(Name(key.suite)), std::string(Name(key.policy))});
  }
  DM_TRY(Print("\nClient {} may use:\n", client.name()));
  return PrintTable(rows);
}

Status ShowStatus(const Home& home, const Options& options) {
  DM_ASSIGN(const std::unique_ptr<Client> client, Client::Create(home.client()));
  const StatusOr<std::vector<KeyInfo>> listed = client->ListKeys();
  const std::vector<KeyInfo> keys = listed.value_or(std::vector<KeyInfo>());
  std::vector<Check> checks = {{"server", client->config().server, listed.status()},
                               {"dealer", client->config().dealer, client->CheckDealer()}};
  const auto ok = [&] {
    return std::ranges::all_of(checks, [](const Check& check) { return check.status.ok(); });
  };
  const auto dealt = std::ranges::find_if(
      keys, [](const KeyInfo& key) { return key.suite != Suite::kRistretto255; });
  if (ok() && dealt != keys.end()) {
    checks.push_back({"evaluation", dealt->name, TryEvaluation(*client, dealt->name)});
  }

  DM_TRY(options.json ? PrintJson(*client, checks, keys, ok()) : PrintText(*client, checks, keys));
  if (ok()) return OkStatus();
  return Unavailable("the service is not working; `darkmatter up` starts one on this host");
}

}  // namespace

void DeclareStatus(Command parent) {
  Command command = parent.Add("status", "Check the service, and list the keys this client may use",
                               {"darkmatter status", "darkmatter status --json"});
  command.Flag("--json", command.Runs(ShowStatus).json, "Print JSON");
}

}  // namespace darkmatter
