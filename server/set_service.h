// The Sets service (proto/darkmatter/v1/sets.proto). It looks in the folder at each call, so a set
// that is built or removed takes effect at once. A stream holds one open file and one chunk.
#pragma once

#include "rpc/service.h"
#include "store/files.h"

namespace darkmatter {

// The folder must outlive the service.
void AddSetMethods(Service& sets, const Path& server_folder);

}  // namespace darkmatter
