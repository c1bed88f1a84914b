// gRPC's reflection service, for tools such as grpcurl. It asks for no token, as it tells only what
// proto/ does. But each call has a thread, so their number and age are limited.
#pragma once

#include <grpcpp/server_builder.h>

#include <chrono>
#include <map>
#include <mutex>

namespace darkmatter {

// Must outlive the server.
class Reflection {
 public:
  void AddTo(grpc::ServerBuilder& builder);

  void CancelOldCalls();

 private:
  class Watcher;
  class WatcherFactory;

  std::mutex mutex_;
  std::map<grpc::ServerContextBase*, std::chrono::steady_clock::time_point> starts_;
};

}  // namespace darkmatter
