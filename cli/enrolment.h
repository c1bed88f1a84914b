// Gives clients their credentials and takes them away, for `init` and `client`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "store/client_entry.h"
#include "store/files.h"
#include "store/home.h"

namespace darkmatter {

// A bundle that was written because its party's folder is not in this home.
struct PendingBundle {
  std::string_view party;
  Path path;
};

// Fills `client_folder` with a new secret, a certificate, the pins and, unless it has one, a
// configuration; then tells both daemons. BadInput if the name is in use and not revoked. If it
// fails or is interrupted, the name counts as revoked and the call can be repeated.
StatusOr<std::vector<PendingBundle>> Enrol(const Home& home, const std::string& name,
                                           const Rights& rights, const Path& client_folder);

// Tells both daemons, and does so again if repeated. BadInput if the name was never added.
StatusOr<std::vector<PendingBundle>> Revoke(const Home& home, const std::string& name);

}  // namespace darkmatter
