// The key under which the dealer seals tickets for the server. Both hold a copy.
#pragma once

#include "core/base/secret.h"
#include "core/base/status.h"
#include "store/files.h"

namespace darkmatter {

// BadInput if the file is missing or damaged.
StatusOr<Guarded<Seed>> LoadTicketKey(const Path& party_folder);
StatusOr<Guarded<Seed>> ParseTicketKey(ByteView text);

Status CreateTicketKey(const Path& party_folder, const Seed& key);

}  // namespace darkmatter
