// The Sets service (proto/darkmatter/v1/sets.proto). It looks in the folder at each call, so a set
// that is built or removed takes effect at once. A stream holds one open file and one chunk.
#pragma once

#include "darkmatter/v1/sets.grpc.pb.h"
#include "rpc/gate.h"
#include "store/files.h"

namespace darkmatter {

class SetService final : public v1::Sets::Service {
 public:
  SetService(Gate& gate, Path server_folder) : gate_(gate), folder_(std::move(server_folder)) {}

  grpc::Status ReadSet(
      grpc::ServerContext* context,
      grpc::ServerReaderWriter<v1::ReadSetResponse, v1::ReadSetRequest>* stream) override;

  grpc::Status ListSets(grpc::ServerContext* context, const v1::ListSetsRequest* request,
                        v1::ListSetsResponse* response) override;

 private:
  Gate& gate_;
  const Path folder_;
};

}  // namespace darkmatter
