// A daemon's port, from start to shutdown.
#pragma once

#include <vector>

#include "core/base/status.h"
#include "rpc/daemon_main.h"
#include "store/address.h"
#include "store/config.h"
#include "store/tls.h"

namespace grpc {
class Service;
}

namespace darkmatter {

class Gate;

class Listener {
 public:
  // BadInput for damaged TLS files, or an address beyond loopback with neither TLS nor the flag.
  static StatusOr<Listener> Create(const Path& party_folder, const DaemonConfig& config,
                                   const DaemonFlags& flags);

  // Serves these and gRPC's health service, prints "ready", and returns on SIGINT or SIGTERM.
  // Unavailable if the port cannot be had.
  Status Serve(Gate& gate, const std::vector<grpc::Service*>& services) const;

  // Asks the daemon that is serving this address whether it is healthy.
  Status Check() const;

 private:
  Address address_;
  DaemonConfig config_;
  TlsFiles files_;
};

}  // namespace darkmatter
