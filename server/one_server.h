// The flows of a server that holds the whole key.
#pragma once

#include <memory>

#include "server/responder.h"
#include "server/served_key.h"

namespace darkmatter {

// FLOW_ONE_SERVER: the OPRF, with any number of batches bound at once.
std::unique_ptr<Responder> RespondObliviously(ServedKey served);

// FLOW_ONE_SERVER_PUBLIC: sealed inputs in, and sealed outputs out.
std::unique_ptr<Responder> RespondInPlain(ServedKey served, const ClientEntry& client,
                                          const v1::Open& open, const v1::Opened& opened);

}  // namespace darkmatter
