// The administrator's records in admin/. They hold no client's secret and no key seed.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "store/bundle.h"
#include "store/client_entry.h"
#include "store/config.h"
#include "store/files.h"

namespace darkmatter {

// What a new client must be told.
struct Deployment {
  DeploymentId id{};
  std::string server;  // HOST:PORT.
  std::string dealer;
  TlsMode tls = TlsMode::kServer;
};

StatusOr<Deployment> ParseDeployment(ByteView text);
StatusOr<Deployment> LoadDeployment(const Path& admin_folder);
Status CreateDeployment(const Path& admin_folder, const Deployment& deployment);

// The files clients/NAME.grant. Hold a FileLock on admin/ from a load to the save that follows it.
StatusOr<Grant> ParseGrant(ByteView text);
StatusOr<std::optional<Grant>> LoadGrant(const Path& admin_folder, std::string_view name);
StatusOr<std::vector<Grant>> LoadGrants(const Path& admin_folder);
Status SaveGrant(const Path& admin_folder, const Grant& grant);

}  // namespace darkmatter
