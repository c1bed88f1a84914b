// darkmatter init.
#include <array>
#include <span>

#include "cli/commands.h"
#include "cli/enrolment.h"
#include "cli/output.h"
#include "core/base/random.h"
#include "store/address.h"
#include "store/admin.h"
#include "store/keys.h"
#include "store/ticket_key.h"
#include "store/tls.h"

namespace darkmatter {
namespace {

using namespace std::chrono_literals;

// A deployment owns the ports P to P + 19. Servers count up from P.
constexpr uint64_t kPortCount = 20;
constexpr uint64_t kDealerPortOffset = 8;

constexpr std::string_view kLoopback = "127.0.0.1";
constexpr std::string_view kFirstClient = "operator";
constexpr std::array<std::string_view, 4> kFolders = {"admin", "client", "dealer", "server"};

struct FirstKey {
  std::string_view name;
  Suite suite;
  Policy policy;
  std::optional<Quota> client_quota;
  std::optional<Quota> tweak_quota;
};

constexpr std::array<FirstKey, 3> kFirstKeys = {{
    {"default", Suite::kDm256, Policy::kChecked},
    // A client may serve ten logins a second, and a record take a hundred guesses an hour.
    {"passwords", Suite::kHybrid, Policy::kChecked, Quota{1000, 600, 1min}, Quota{20, 100, 1h}},
    {"bulk", Suite::kDm256, Policy::kTrusted},
}};

struct InitOptions {
  uint64_t port = 7600;
  std::vector<std::string> server_hosts;
  std::vector<std::string> dealer_hosts;
  std::string listen{kLoopback};
  bool mutual_tls = false;
};

// Where a daemon listens, and the names by which others know it.
struct Placement {
  Address listen;
  std::vector<std::string> hosts;

  std::string ForClients() const { return Address{hosts.front(), listen.port}.ToString(); }
};

struct Plan {
  Placement server;
  Placement dealer;
  TlsMode tls;
};

StatusOr<Placement> Place(std::string_view listen, uint64_t port,
                          std::span<const std::string> hosts) {
  Placement placement{{.port = static_cast<uint16_t>(port)}};
  DM_ASSIGN(placement.listen.host, ParseHost(listen));
  for (const std::string& host : hosts) {
    DM_ASSIGN(placement.hosts.emplace_back(), ParseHost(host));
  }
  if (hosts.empty()) {
    const bool everywhere = placement.listen.host == "0.0.0.0" || placement.listen.host == "::";
    placement.hosts.emplace_back(everywhere ? kLoopback : placement.listen.host);
  }
  return placement;
}

Status MakeKeys(const Path& server_folder) {
  DM_TRY(CreateKeyFolder(server_folder));
  for (const auto& [name, suite, policy, client_quota, tweak_quota] : kFirstKeys) {
    const Seed seed = RandomSeed();
    DM_ASSIGN(const auto key, Key::Create(suite, seed));
    DM_TRY(
        AddKey(server_folder, {std::string(name), key, policy, client_quota, tweak_quota}, seed));
  }
  return OkStatus();
}

Status Populate(const Home& home, const Plan& plan) {
  Deployment deployment{
      .server = plan.server.ForClients(), .dealer = plan.dealer.ForClients(), .tls = plan.tls};
  FillRandom(deployment.id);
  const Authority authority = Authority::Generate();
  DM_TRY(MakeFolder(home.admin()));
  DM_TRY(CreateDeployment(home.admin(), deployment));
  DM_TRY(authority.Save(home.admin()));

  const Seed ticket_key = RandomSeed();
  const auto make_daemon = [&](std::string_view party, const Placement& placement, auto config) {
    const Path folder = home.daemon(party);
    DM_TRY(MakeFolder(folder));
    DM_TRY(CreateFile(folder / kConfigFile, config(placement.listen.ToString(), plan.tls)));
    DM_TRY(CreateIdentity(folder, {deployment.id, std::string(party)}));
    DM_TRY(CreateTicketKey(folder, ticket_key));
    return SaveTlsFiles(folder, authority.IssueToDaemon(party, placement.hosts));
  };
  DM_TRY(make_daemon(kServerParty, plan.server, NewServerConfig));
  DM_TRY(make_daemon(kDealerParty, plan.dealer, NewDealerConfig));
  DM_TRY(MakeKeys(home.server()));

  const Rights everything{.all_keys = true, .is_operator = true};
  return Enrol(home, std::string(kFirstClient), everything, home.client()).status();
}

// Moves the folders from the draft into the home or, if one fails, moves them all back.
Status Publish(const Path& draft, const Path& root) {
  for (size_t i = 0; i < kFolders.size(); ++i) {
    const Status moved = MoveFolder(draft / kFolders[i], root / kFolders[i]);
    if (moved.ok()) continue;
    while (i-- > 0) MoveFolder(root / kFolders[i], draft / kFolders[i]).IgnoreError();
    return moved;
  }
  return OkStatus();
}

// The draft is inside the home, which may be a mount point and so cannot itself be renamed.
Status Create(const Home& home, const Plan& plan) {
  DM_ASSIGN(const FileLock lock, FileLock::Acquire(home.root));
  for (const std::string_view name : kFolders) {
    if (!Exists(home.root / name)) continue;
    return BadInput("{} already exists, and init never overwrites; choose another --home",
                    Shown(home.root / name));
  }
  const Home draft{home.root / ".darkmatter-init"};
  std::error_code ignored;
  std::filesystem::remove_all(draft.root, ignored);  // Left by an init that was killed.
  Status status = Populate(draft, plan);
  if (status.ok()) status = Publish(draft.root, home.root);
  std::filesystem::remove_all(draft.root, ignored);
  return status;
}

void WarnIfUnreachable(std::string_view role, const Placement& placement) {
  const std::string& host = placement.hosts.front();
  if (IsLoopback(placement.listen.host) && !IsLoopback(host)) {
    Warn(
        fmt::format("clients will look for the {0} at {1}, but it listens on loopback only; set "
                    "`listen` in {0}/{2}, or give init --listen 0.0.0.0",
                    role, host, kConfigFile));
  }
}

Status Init(const Home& home, const InitOptions& options) {
  Plan plan{.tls = options.mutual_tls ? TlsMode::kMutual : TlsMode::kServer};
  DM_ASSIGN(plan.server, Place(options.listen, options.port, options.server_hosts));
  DM_ASSIGN(plan.dealer,
            Place(options.listen, options.port + kDealerPortOffset, options.dealer_hosts));

  const bool existed = Exists(home.root);
  DM_TRY(MakeFolder(home.root));
  if (Status created = Create(home, plan); !created.ok()) {
    std::error_code ignored;
    if (!existed) std::filesystem::remove(home.root, ignored);  // Only if it is empty.
    return created;
  }

  WarnIfUnreachable("server", plan.server);
  WarnIfUnreachable("dealer", plan.dealer);
  return Print(
      "Made a home in {}:\n"
      "  server/  listens on {}, with the keys default, passwords and bulk\n"
      "  dealer/  listens on {}\n"
      "  client/  the client \"{}\", which may use every key\n"
      "  admin/   the certificate authority, which adds and revokes clients\n"
      "\n"
      "Back up {} now: without it no output can be computed again, and no\n"
      "password record checked. Back up admin/ too, and keep both secret.\n"
      "\n"
      "Start the service with:\n"
      "  darkmatter --home {} up\n",
      Shown(home.root), plan.server.listen.ToString(), plan.dealer.listen.ToString(), kFirstClient,
      Shown(home.server() / "keys"), ShellWord(home.root));
}

}  // namespace

void DeclareInit(Command parent) {
  Command command =
      parent.Add("init", "Make a home: certificates, shared keys, one client and three keys",
                 {"darkmatter --home deploy init",
                  "darkmatter --home deploy init --listen 0.0.0.0 --server-host oprf.example.com "
                  "--dealer-host dealer.example.com"});
  InitOptions& options = command.Runs(Init);
  command.Option("--port", "P", options.port, 1, UINT16_MAX + 1 - kPortCount,
                 "The server's port; the dealer's is P + 8");
  command.Option("--server-host", "NAME", options.server_hosts,
                 "A name for the server's certificate; clients use the first");
  command.Option("--dealer-host", "NAME", options.dealer_hosts, "The same, for the dealer");
  command.Option("--listen", "ADDRESS", options.listen, "The address that both listen on");
  command.Flag("--mutual-tls", options.mutual_tls, "Require a certificate of each client");
}

}  // namespace darkmatter
