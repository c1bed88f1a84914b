// darkmatter cert renew.
#include <fmt/chrono.h>

#include "cli/commands.h"
#include "cli/courier.h"
#include "cli/output.h"

namespace darkmatter {
namespace {

struct RenewOptions {
  uint64_t days = kCertificateDays;
};

Status Renew(const Home& home, const RenewOptions& options) {
  DM_ASSIGN(Courier courier, Courier::Open(home));
  DM_ASSIGN(Authority authority, Authority::Load(home.admin()));
  DM_ASSIGN(const std::vector<Grant> grants, LoadGrants(home.admin()));
  DM_TRY(authority.RenewItself(home.admin()));

  const int days = static_cast<int>(options.days);
  const auto renew_daemon = [&](const std::string& party) -> Status {
    DM_ASSIGN(Renewal renewal, authority.Renew(DaemonCertificatePath(home.admin(), party), days));
    return courier.ToDaemon(party, "cert", std::move(renewal));
  };
  const auto renew_client = [&](const std::string& name) -> Status {
    DM_ASSIGN(Renewal renewal, authority.Renew(ClientCertificatePath(home.admin(), name), days));
    return courier.ToClient(name, name + ".cert", std::move(renewal));
  };

  // Trouble with one party must not leave the others to expire.
  Status status;
  std::vector<std::string> renewed;
  const auto note = [&](const std::string& holder, const Status& result) {
    if (result.ok()) renewed.push_back(holder);
    status.Update(WithContext("cannot renew the certificate of " + holder, result));
  };
  for (const std::string& party : courier.deployment().topology.Daemons()) {
    note(party, renew_daemon(party));
  }
  for (const Grant& grant : grants) {
    if (!grant.revoked) note(grant.name, renew_client(grant.name));
  }

  const auto end = std::chrono::system_clock::now() + std::chrono::days(days);
  if (!renewed.empty()) {
    DM_TRY(Print(
        "Renewed until {:%Y-%m-%d}: {}.\n"
        "A running daemon takes its new certificate on SIGHUP, and a client when it next starts.\n"
        "Carry ca.pem and cert.pem to any copy of a folder that is in this home.\n",
        fmt::gmtime(std::chrono::system_clock::to_time_t(end)), fmt::join(renewed, ", ")));
  }
  DM_TRY(courier.PrintPending());
  return status;
}

}  // namespace

void DeclareCert(Command parent) {
  Command renew = parent.Add("cert", "Renew the TLS certificates", {"darkmatter cert renew"})
                      .Add("renew", "Give every party's certificate new dates, keeping its key",
                           {"darkmatter cert renew", "darkmatter cert renew --days 90"});
  renew.Option("--days", "N", renew.Runs(Renew).days, 1, kCertificateDays,
               "How long the new certificates last");
}

}  // namespace darkmatter
