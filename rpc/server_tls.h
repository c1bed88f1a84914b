// A daemon's side of TLS, with a certificate that can be replaced while it runs.
#pragma once

#include <grpcpp/security/server_credentials.h>

#include <memory>

#include "rpc/latest.h"
#include "store/config.h"
#include "store/tls.h"

namespace darkmatter {

// Each handshake uses the files as they are then, and connections already made are left alone.
// Both `files` and the result must outlive the server, which does not keep hold of either.
std::shared_ptr<grpc::ServerCredentials> ServerCredentials(TlsMode mode,
                                                           const Latest<TlsFiles>& files);

}  // namespace darkmatter
