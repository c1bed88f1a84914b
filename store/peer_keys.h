// The key that each pair of servers shares, and no other party has: the file `peer-keys`.
#pragma once

#include <cstddef>
#include <map>

#include "core/base/secret.h"
#include "core/base/status.h"
#include "store/files.h"

namespace darkmatter {

// By the other server's number, from 1.
using PeerKeys = std::map<size_t, Guarded<Seed>>;

// One key for each other server; so none, from no file, where there is only one. BadInput if the
// file is missing or damaged, or is another server's.
StatusOr<PeerKeys> LoadPeerKeys(const Path& server_folder);
StatusOr<PeerKeys> ParsePeerKeys(ByteView text);

Status CreatePeerKeys(const Path& server_folder, const PeerKeys& keys);

}  // namespace darkmatter
