#include "dealer/session.h"

#include "core/base/random.h"
#include "rpc/messages.h"
#include "rpc/metrics.h"
#include "rpc/tickets.h"

namespace darkmatter {

StatusOr<v1::DealResponse> DealerSession::Handle(const ClientEntry& client,
                                                 const v1::DealRequest& request) {
  v1::DealResponse response;
  *response.mutable_limits() = ToProto(limits_);
  if (request.count() == 0) return response;

  DM_ASSIGN(const LotSpec spec, ReadOrder(request.order()));
  DM_TRY(CheckLotSize(limits_, spec.evaluations()));
  const size_t bytes = request.count() * (spec.ClientBytes() + kLotOverhead);
  if (bytes > limits_.message_bytes) {
    return Overloaded("these lots take {} bytes, and a message may have at most {}", bytes,
                      limits_.message_bytes);
  }
  DM_ASSIGN(unsent_lots_, allowance_.lots.Borrow(request.count()));

  v1::TicketTerms terms;
  terms.set_client(client.name);
  v1::LotOrder& order = *terms.mutable_order() = request.order();
  order.DiscardUnknownFields();  // a ticket vouches only for what the dealer has checked
  for (uint32_t i = 0; i < request.count(); ++i) {
    order.set_serial(request.order().serial() + i);
    terms.set_lot_id(RandomBytes(kLotIdSize));
    const Seed server_seed = RandomSeed();
    v1::Lot& lot = *response.add_lots();
    lot.set_sealed(SealClientPart(client.shared_key, order, Deal(spec, RandomSeed(), server_seed)));
    *lot.add_tickets() = SealTicket(ticket_key_, terms, server_seed);
  }
  metrics::CountLots(request.count());
  return response;
}

}  // namespace darkmatter
