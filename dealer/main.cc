// darkmatter-dealer: hands out correlated randomness.
#include "darkmatter/v1/dealer.grpc.pb.h"
#include "dealer/session.h"
#include "rpc/config_watch.h"
#include "rpc/serve.h"
#include "store/ticket_key.h"

namespace darkmatter {
namespace {

using LatestKeys = Latest<DealerSession::TicketKeys>;

class DealerService final : public v1::Dealer::Service {
 public:
  DealerService(Gate& gate, const LatestKeys& ticket_keys, const Limits& limits)
      : gate_(gate), ticket_keys_(ticket_keys), limits_(limits) {}

  grpc::Status Deal(grpc::ServerContext* context,
                    grpc::ServerReaderWriter<v1::DealResponse, v1::DealRequest>* stream) override {
    return gate_.Converse(*context, *stream, [&](Allowance& allowance) {
      return DealerSession(ticket_keys_, limits_, allowance);
    });
  }

 private:
  Gate& gate_;
  const LatestKeys& ticket_keys_;
  const Limits& limits_;
};

Status RunDealer(const DaemonFlags& flags) {
  const Path folder = flags.home.dealer();
  DM_TRY(RequireFolder(folder));
  DM_ASSIGN(const DaemonConfig config, LoadDealerConfig(folder));
  DM_ASSIGN(const std::unique_ptr<Listener> listener, Listener::Create(folder, config, flags));
  if (flags.check) return listener->Check();

  LatestKeys ticket_keys;
  const auto load_ticket_keys = [&]() -> Status {
    DM_ASSIGN(DealerSession::TicketKeys keys, LoadTicketKeys(folder));
    ticket_keys.Set(std::move(keys));
    return OkStatus();
  };
  DM_TRY(load_ticket_keys());
  const ClientRegistry clients = WatchClients(folder);
  Gate gate(config, AuthenticateClients(clients));
  DealerService service(gate, ticket_keys, config.limits);
  return Serve(*listener, gate,
               {.clients = clients,
                .services = {{v1::Dealer::service_full_name(), &service}},
                .reloads = {load_ticket_keys, WatchConfig(folder, [&] {
                              return LoadDealerConfig(folder).status();
                            })}});
}

}  // namespace
}  // namespace darkmatter

int main(int argc, char** argv) {
  return darkmatter::DaemonMain(
      {"darkmatter-dealer", "Hands out the correlated randomness of darkmatter's OPRF.",
       darkmatter::RunDealer},
      argc, argv);
}
