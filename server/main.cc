// darkmatter-server: holds the keys, and evaluates under them.
#include "darkmatter/v1/oprf.grpc.pb.h"
#include "darkmatter/v1/peer.grpc.pb.h"
#include "rpc/config_watch.h"
#include "rpc/serve.h"
#include "server/blind_evaluate.h"
#include "server/peers.h"
#include "server/session.h"
#include "server/set_service.h"

namespace darkmatter {
namespace {

class OprfService final : public v1::Oprf::Service {
 public:
  OprfService(Gate& gate, Keeper& keeper, Dialer dial)
      : gate_(gate), keeper_(keeper), dial_(std::move(dial)) {}

  grpc::Status Evaluate(
      grpc::ServerContext* context,
      grpc::ServerReaderWriter<v1::EvaluateResponse, v1::EvaluateRequest>* stream) override {
    return gate_.Converse(*context, *stream, [&](Allowance& allowance) {
      return ServerSession(keeper_, allowance, dial_);
    });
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
  const Dialer dial_;
};

class PeerService final : public v1::Peer::Service {
 public:
  PeerService(Gate& gate, Keeper& keeper) : gate_(gate), keeper_(keeper) {}

  grpc::Status Follow(
      grpc::ServerContext* context,
      grpc::ServerReaderWriter<v1::FollowResponse, v1::FollowRequest>* stream) override {
    return gate_.Converse(*context, *stream, [&](Allowance& allowance) {
      return FollowerSession(keeper_, allowance);
    });
  }

 private:
  Gate& gate_;
  Keeper& keeper_;
};

Status RunServer(const DaemonFlags& flags) {
  const Path folder = flags.home.server(flags.number);
  DM_TRY(RequireFolder(folder));
  DM_ASSIGN(const ServerConfig config, LoadServerConfig(folder));
  DM_ASSIGN(const std::unique_ptr<Listener> listener, Listener::Create(folder, config, flags));
  if (flags.check) return listener->Check();

  DM_ASSIGN(const std::unique_ptr<Keeper> keeper, Keeper::Open(folder, config));
  const ClientRegistry clients = WatchClients(folder);
  Duties duties = {
      .clients = clients,
      .reloads = {[&] { return keeper->ReloadKeys(); },
                  [&] { return keeper->ReloadPresharedKeys(); },
                  WatchConfig(folder, [&] { return LoadServerConfig(folder).status(); })},
      .check = [&] { return keeper->Check(); }};

  // Clients talk to the first server, and it alone to the others.
  if (keeper->index() > 0) {
    Gate gate(config, AuthenticateLeader(*keeper, clients));
    PeerService peer(gate, *keeper);
    duties.services = {{v1::Peer::service_full_name(), &peer}};
    return Serve(*listener, gate, duties);
  }
  Gate gate(config, AuthenticateClients(clients));
  OprfService oprf(gate, *keeper, DialFollowers(*keeper, *listener, config));
  SetService sets(gate, folder);
  duties.services = {{v1::Oprf::service_full_name(), &oprf},
                     {v1::Sets::service_full_name(), &sets}};
  return Serve(*listener, gate, duties);
}

}  // namespace
}  // namespace darkmatter

int main(int argc, char** argv) {
  return darkmatter::DaemonMain(
      {"darkmatter-server", "Holds darkmatter's keys, and evaluates the OPRF under them.",
       darkmatter::RunServer, /*has_index=*/true},
      argc, argv);
}
