#include "rpc/flows.h"

#include "core/algebra/trit_packing.h"
#include "core/oprf/function.h"
#include "core/split/key_share.h"
#include "core/split/lot.h"
#include "rpc/messages.h"

namespace darkmatter {
namespace {

// More than a lot's seeds, seals, terms and framing take for each server.
constexpr size_t kOverhead = 1024;

}  // namespace

v1::Flow ChooseFlow(size_t servers, bool has_dealer, bool public_input) {
  if (servers == 1) return public_input ? v1::FLOW_ONE_SERVER_PUBLIC : v1::FLOW_ONE_SERVER;
  if (has_dealer) return public_input ? v1::FLOW_SPLIT_PUBLIC : v1::FLOW_SPLIT;
  return public_input ? v1::FLOW_REPLICATED_PUBLIC : v1::FLOW_REPLICATED;
}

bool TakesLots(v1::Flow flow) {
  return flow == v1::FLOW_ONE_SERVER || flow == v1::FLOW_SPLIT || flow == v1::FLOW_SPLIT_PUBLIC ||
         flow == v1::FLOW_SHARED_INPUT;
}

split::Plan PlanOf(v1::Flow flow, size_t servers, const LotSpec& lot) {
  const bool shown = flow == v1::FLOW_SPLIT_PUBLIC || flow == v1::FLOW_REPLICATED_PUBLIC;
  return {lot, servers, shown ? split::Inputs::kPublic : split::Inputs::kPrivate,
          TakesLots(flow) ? split::Masks::kDealer : split::Masks::kReplicated};
}

StatusOr<Order> Order::Read(const v1::LotOrder& order) {
  if (!TakesLots(order.flow())) return BadInput("there are no lots of flow {}", +order.flow());
  const size_t servers = order.server_nonces_size();
  if (order.flow() == v1::FLOW_ONE_SERVER) {
    if (servers != 1) return BadInput("this flow takes one server nonce");
  } else if (servers < split::kMinServers || servers > split::kMaxServers) {
    return BadInput("this flow takes from {} to {} server nonces", split::kMinServers,
                    split::kMaxServers);
  }
  for (const std::string& nonce : order.server_nonces()) {
    DM_TRY(ExpectSize(nonce, kServerNonceSize, "server nonce"));
  }
  DM_TRY(ExpectSize(order.client_nonce(), kClientNonceSize, "client nonce"));
  if (order.serial() == 0 || order.serial() >> 63 != 0) {
    return BadInput("a serial is from 1 to 2^63 - 1");
  }
  DM_ASSIGN(const Suite suite, FromProto(order.suite()));
  DM_ASSIGN(const Policy policy, FromProto(order.policy()));
  const LotSpec spec = {suite, policy, order.key_masks(), order.evaluations_per_mask()};
  DM_TRY(spec.Validate());
  return Order{order.flow(), servers, spec};
}

size_t Order::LotBytes() const {
  if (flow == v1::FLOW_ONE_SERVER) return TicketBytes() + spec.ClientBytes();
  if (flow == v1::FLOW_SHARED_INPUT) return TicketBytes();
  return TicketBytes() + split::ClientBytes(PlanOf(flow, servers, spec));
}

size_t Order::TicketBytes() const {
  if (flow == v1::FLOW_ONE_SERVER) return kOverhead;
  // The first server's corrections: at most a row of bits and a row of trits for each evaluation.
  const size_t bits = RingOf(spec.suite).bits();
  return servers * kOverhead + spec.evaluations() * bits / 8 +
         PackedTritsSize(spec.evaluations(), bits);
}

}  // namespace darkmatter
