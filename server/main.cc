// darkmatter-server: holds the keys, and evaluates under them.
#include "darkmatter/v1/oprf.grpc.pb.h"
#include "rpc/serve.h"
#include "server/blind_evaluate.h"
#include "server/session.h"

namespace darkmatter {
namespace {

class OprfService final : public v1::Oprf::Service {
 public:
  OprfService(Gate& gate, Keeper& keeper) : gate_(gate), keeper_(keeper) {}

  grpc::Status Evaluate(
      grpc::ServerContext* context,
      grpc::ServerReaderWriter<v1::EvaluateResponse, v1::EvaluateRequest>* stream) override {
    return gate_.Converse(*context, *stream,
                          [&](Allowance& allowance) { return ServerSession(keeper_, allowance); });
  }

  grpc::Status BlindEvaluate(grpc::ServerContext* context, const v1::BlindEvaluateRequest* request,
                             v1::BlindEvaluateResponse* response) override {
    return gate_.Answer(*context, *response, [&](const ClientEntry& client) {
      return darkmatter::BlindEvaluate(keeper_, client, *request);
    });
  }

  grpc::Status ListKeys(grpc::ServerContext* context, const v1::ListKeysRequest* /*request*/,
                        v1::ListKeysResponse* response) override {
    return gate_.Answer(*context, *response, [&](const ClientEntry& client) {
      return StatusOr<v1::ListKeysResponse>(keeper_.List(client));
    });
  }

 private:
  Gate& gate_;
  Keeper& keeper_;
};

Status RunServer(const DaemonFlags& flags) {
  const Path folder = flags.home.server();
  DM_TRY(RequireFolder(folder));
  DM_ASSIGN(const ServerConfig config, LoadServerConfig(folder));
  DM_ASSIGN(const std::unique_ptr<Listener> listener, Listener::Create(folder, config, flags));
  if (flags.check) return listener->Check();

  DM_ASSIGN(const std::unique_ptr<Keeper> keeper, Keeper::Open(folder, config));
  const ClientRegistry clients(folder);
  Gate gate(config, AuthenticateClients(clients));
  OprfService service(gate, *keeper);
  return Serve(*listener, gate, {.services = {{v1::Oprf::service_full_name(), &service}}});
}

}  // namespace
}  // namespace darkmatter

int main(int argc, char** argv) {
  return darkmatter::DaemonMain(
      {"darkmatter-server", "Holds darkmatter's keys, and evaluates the OPRF under them.",
       darkmatter::RunServer},
      argc, argv);
}
