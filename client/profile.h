// A client's folder, loaded: where the services are, and who this client is to them.
#pragma once

#include "core/base/secret.h"
#include "core/base/status.h"
#include "rpc/connection.h"
#include "store/config.h"

namespace darkmatter {

struct Profile {
  // BadInput if a file is missing or damaged.
  static StatusOr<Profile> Load(const Path& client_folder);

  Path folder;
  ClientConfig config;
  std::string client_name;
  Endpoint server;
  Endpoint dealer;
  Guarded<Seed> dealer_key;  // under which lots arrive
};

}  // namespace darkmatter
