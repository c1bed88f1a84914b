// darkmatter-dealer: hands out correlated randomness.
#include "darkmatter/v1/dealer.grpc.pb.h"
#include "dealer/session.h"
#include "rpc/serve.h"
#include "store/ticket_key.h"

namespace darkmatter {
namespace {

class DealerService final : public v1::Dealer::Service {
 public:
  DealerService(Gate& gate, const Seed& ticket_key, const Limits& limits)
      : gate_(gate), ticket_key_(ticket_key), limits_(limits) {}

  grpc::Status Deal(grpc::ServerContext* context,
                    grpc::ServerReaderWriter<v1::DealResponse, v1::DealRequest>* stream) override {
    return gate_.Converse(*context, *stream, [&](Allowance& allowance) {
      return DealerSession(ticket_key_, limits_, allowance);
    });
  }

 private:
  Gate& gate_;
  const Seed& ticket_key_;
  const Limits& limits_;
};

Status RunDealer(const DaemonFlags& flags) {
  const Path folder = flags.home.dealer();
  DM_TRY(RequireFolder(folder));
  DM_ASSIGN(const DaemonConfig config, LoadDealerConfig(folder));
  DM_ASSIGN(const std::unique_ptr<Listener> listener, Listener::Create(folder, config, flags));
  if (flags.check) return listener->Check();

  DM_ASSIGN(const Guarded<Seed> ticket_key, LoadTicketKey(folder));
  const ClientRegistry clients(folder);
  Gate gate(config, AuthenticateClients(clients));
  DealerService service(gate, *ticket_key, config.limits);
  return Serve(*listener, gate, {.services = {{v1::Dealer::service_full_name(), &service}}});
}

}  // namespace
}  // namespace darkmatter

int main(int argc, char** argv) {
  return darkmatter::DaemonMain(
      {"darkmatter-dealer", "Hands out the correlated randomness of darkmatter's OPRF.",
       darkmatter::RunDealer},
      argc, argv);
}
