// Gives clients their credentials, changes them and takes them away, for `init` and `client`. Each
// of these can be repeated if it fails or is interrupted.
#pragma once

#include <string>

#include "cli/courier.h"
#include "core/base/status.h"
#include "store/client_entry.h"
#include "store/files.h"

namespace darkmatter {

// Fills `client_folder` with a new secret, a certificate, the pins and, unless it has one, a
// configuration; then tells the daemons. BadInput if the name is in use and not revoked. Until it
// succeeds, the name counts as revoked.
Status Enrol(Courier& courier, const std::string& name, const Rights& rights,
             const Path& client_folder);

// BadInput if the name was never added.
Status Revoke(Courier& courier, const std::string& name);

// BadInput if the name was never added, or is revoked.
StatusOr<Grant> LoadLiveGrant(const Courier& courier, const std::string& name);

// Tells the daemons of a grant that was loaded and then changed.
Status Amend(Courier& courier, Grant grant);

// Has the daemons accept a new secret beside the old ones, and then gives it to the client.
Status RenewSecret(Courier& courier, Grant grant);

}  // namespace darkmatter
