#include "cli/enrolment.h"

#include <algorithm>
#include <array>

#include "core/base/random.h"
#include "store/admin.h"
#include "store/clients.h"
#include "store/pins.h"
#include "store/tls.h"

namespace darkmatter {
namespace {

constexpr std::array kParties = {kServerParty, kDealerParty};

// The last serial given to a name, or 0. The daemons in this home are asked too, since admin/ may
// have come back from an older backup, and a revoke must work even then.
uint64_t LastSerial(const Home& home, const std::string& name, const std::optional<Grant>& grant) {
  uint64_t serial = grant ? grant->serial : 0;
  for (const std::string_view party : kParties) {
    const auto entry = LoadClientEntry(home.daemon(party), name);
    if (entry.ok() && *entry) serial = std::max(serial, (*entry)->serial);
  }
  return serial;
}

Status FillClientFolder(const Path& folder, const Home& home, const Deployment& deployment,
                        const Authority& authority, const ClientCredential& credential) {
  DM_TRY(MakeFolder(folder));
  if (const Path config = folder / kConfigFile; !Exists(config)) {
    DM_TRY(
        CreateFile(config, NewClientConfig(deployment.server, deployment.dealer, deployment.tls)));
  }
  DM_TRY(SaveTlsFiles(folder, authority.IssueToClient(credential.name())));
  DM_TRY(CopyPins(home.admin(), folder));
  return credential.Save(folder);
}

// Installs the entry if the party's folder is here, and otherwise adds a bundle to `pending`.
Status Deliver(const Home& home, const Deployment& deployment, std::string_view party,
               const ClientEntry& entry, std::vector<PendingBundle>& pending) {
  const Bundle bundle{{deployment.id, std::string(party)}, entry};
  if (Exists(home.daemon(party))) return ApplyBundle(home.daemon(party), bundle).status();

  const Path path =
      home.root / "bundles" / fmt::format("{}.{}.{}.bundle", entry.name, entry.serial, party);
  DM_TRY(MakeFolder(path.parent_path()));
  DM_TRY(ReplaceFile(path, FormatBundle(bundle)));
  pending.push_back({party, path});
  return OkStatus();
}

}  // namespace

StatusOr<std::vector<PendingBundle>> Enrol(const Home& home, const std::string& name,
                                           const Rights& rights, const Path& client_folder) {
  DM_ASSIGN(const FileLock lock, FileLock::Acquire(home.admin()));
  DM_ASSIGN(const Deployment deployment, LoadDeployment(home.admin()));
  DM_ASSIGN(const Authority authority, Authority::Load(home.admin()));
  DM_ASSIGN(const std::optional<Grant> last, LoadGrant(home.admin(), name));
  if (last && !last->revoked) {
    return BadInput(
        "the client {} already exists; for a new secret or other rights, run `darkmatter client "
        "revoke {}` and add it again",
        Quoted(name), name);
  }

  // Spend the serial first, so that it never goes with two secrets.
  const Grant grant{rights, name, LastSerial(home, name, last) + 1};
  DM_TRY(SaveGrant(home.admin(), {.name = name, .serial = grant.serial, .revoked = true}));

  const ClientCredential credential(name, RandomSeed());
  DM_TRY(FillClientFolder(client_folder, home, deployment, authority, credential));
  std::vector<PendingBundle> pending;
  for (const std::string_view party : kParties) {
    DM_TRY(Deliver(home, deployment, party, ClientEntry::For(party, grant, credential), pending));
  }
  DM_TRY(SaveGrant(home.admin(), grant));
  return pending;
}

StatusOr<std::vector<PendingBundle>> Revoke(const Home& home, const std::string& name) {
  DM_ASSIGN(const FileLock lock, FileLock::Acquire(home.admin()));
  DM_ASSIGN(const Deployment deployment, LoadDeployment(home.admin()));
  DM_ASSIGN(const std::optional<Grant> last, LoadGrant(home.admin(), name));
  const uint64_t serial = LastSerial(home, name, last);
  if (serial == 0) {
    return BadInput("there is no client {}; `darkmatter client list` names them", Quoted(name));
  }

  const Grant revocation{.name = name, .serial = serial + 1, .revoked = true};
  DM_TRY(SaveGrant(home.admin(), revocation));
  std::vector<PendingBundle> pending;
  Status status;  // Trouble at one daemon must not keep the client in at the other.
  for (const std::string_view party : kParties) {
    status.Update(Deliver(home, deployment, party, {revocation}, pending));
  }
  DM_TRY(WithContext("the revocation is incomplete; mend this and repeat it", status));
  return pending;
}

}  // namespace darkmatter
