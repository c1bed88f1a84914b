#include "rpc/tickets.h"

#include "core/base/random.h"
#include "rpc/messages.h"
#include "rpc/sealing.h"

namespace darkmatter {
namespace {

constexpr std::string_view kLotPurpose = "lot";
constexpr std::string_view kTicketPurpose = "ticket";

// Protobuf has no canonical form, and this must be the same bytes in every client's language.
std::string Context(const v1::LotOrder& order) {
  std::string context = order.client_nonce() + BigEndian(order.serial(), 8);
  for (const int choice : {+order.suite(), +order.policy(), +order.flow()}) {
    context += BigEndian(choice, 1);
  }
  context += BigEndian(order.key_masks(), 4) + BigEndian(order.evaluations_per_mask(), 4);
  for (const std::string& nonce : order.server_nonces()) context += nonce;
  return context;
}

}  // namespace

StatusOr<LotSpec> ReadOrder(const v1::LotOrder& order) {
  if (order.flow() != v1::FLOW_ONE_SERVER) return BadInput("unknown flow {}", +order.flow());
  if (order.server_nonces_size() != 1) return BadInput("this flow takes one server nonce");
  DM_TRY(ExpectSize(order.server_nonces(0), kServerNonceSize, "server nonce"));
  DM_TRY(ExpectSize(order.client_nonce(), kClientNonceSize, "client nonce"));
  if (order.serial() == 0 || order.serial() >> 63 != 0) {
    return BadInput("a serial is from 1 to 2^63 - 1");
  }
  DM_ASSIGN(const Suite suite, FromProto(order.suite()));
  DM_ASSIGN(const Policy policy, FromProto(order.policy()));
  const LotSpec spec = {suite, policy, order.key_masks(), order.evaluations_per_mask()};
  DM_TRY(spec.Validate());
  return spec;
}

std::string SealClientPart(const Seed& shared_key, const v1::LotOrder& order, ByteView part) {
  return Seal(shared_key, kLotPurpose, Context(order), part);
}

StatusOr<SecretBytes> OpenClientPart(const Seed& shared_key, const v1::LotOrder& order,
                                     ByteView sealed) {
  return Unseal(shared_key, kLotPurpose, Context(order), sealed);
}

v1::Ticket SealTicket(const Seed& ticket_key, const v1::TicketTerms& terms, ByteView part) {
  v1::Ticket ticket;
  ticket.set_terms(terms.SerializeAsString());
  ticket.set_sealed(Seal(ticket_key, kTicketPurpose, ticket.terms(), part));
  return ticket;
}

TicketCollector::TicketCollector(const Seed& ticket_key)
    : ticket_key_(ticket_key), nonce_(RandomBytes(kServerNonceSize)) {}

StatusOr<OpenTicket> TicketCollector::Take(const v1::Ticket& ticket, const Expected& expected) {
  OpenTicket open;
  DM_ASSIGN(open.part, Unseal(ticket_key_, kTicketPurpose, ticket.terms(), ticket.sealed()));
  if (!open.terms.ParseFromString(ticket.terms())) return BadInput("the ticket is malformed");
  const v1::LotOrder& order = open.terms.order();
  DM_ASSIGN(open.spec, ReadOrder(order));

  if (order.server_nonces(0) != nonce_) return Denied("the ticket is for another stream");
  if (open.terms.client() != expected.client) return Denied("the ticket is another client's");
  if (open.spec.suite != expected.suite) {
    return Denied("the ticket is for {}, and the key is {}", Name(open.spec.suite),
                  Name(expected.suite));
  }
  if (open.spec.policy != expected.policy) {
    return Denied("the ticket is for a {} key, and this key is {}", Name(open.spec.policy),
                  Name(expected.policy));
  }
  if (order.flow() != expected.flow) return Denied("the ticket is for another flow");
  if (order.serial() <= last_serial_) {
    return Denied("the ticket is replayed or out of order: serial {} after {}", order.serial(),
                  last_serial_);
  }
  last_serial_ = order.serial();
  return open;
}

}  // namespace darkmatter
