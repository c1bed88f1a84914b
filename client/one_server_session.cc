#include "client/one_server_session.h"

#include <algorithm>

#include "client/lot_supply.h"
#include "core/oprf/client_batch.h"
#include "core/oprf/proof.h"
#include "rpc/messages.h"
#include "rpc/tickets.h"

namespace darkmatter {
namespace {

// Large enough to spread the cost of a message, and small enough to stay in the cache and to take
// only a few milliseconds.
size_t PreferredBatch(const KeyInfo& key) {
  if (key.policy == Policy::kChecked) return 32;
  return UsesGroup(key.suite) ? 64 : 4096;
}

class OneServerSession final : public Session {
 public:
  OneServerSession(Opening opening, std::unique_ptr<LotSupply> lots)
      : Session(std::move(opening)), function_(key().suite, key().id), lots_(std::move(lots)) {}

  Pace pace() const override {
    // Bounds on what an evaluation, and a tweak, add to a message to or from the server.
    const size_t evaluation_bytes = key().policy == Policy::kChecked
                                        ? proof::WitnessBits(function_.ring().bits()) / 8
                                        : 3 * rfc9497::kElementSize;
    constexpr size_t kTweakBytes = kMaxTweakSize + 4;
    const size_t room = opening_.opened.limits().message_bytes() / 2;

    size_t batch = std::min<size_t>(
        {PreferredBatch(key()), lots_->limits().lot_evaluations(), room / evaluation_bytes});
    while (batch > 1 && LotBytes(batch) > lots_->limits().message_bytes()) batch /= 2;
    return PaceWithinQuotas(batch, (room - kLotOverhead) / kTweakBytes);
  }

  StatusOr<Outputs> Evaluate(const Batch& batch) override {
    const size_t count = batch.inputs.size();
    DM_ASSIGN(SuppliedLot supplied, lots_->Take(batch.tweaks.size(), count, LotBytes(count)));
    StatusOr<ClientLot> lot = ClientLot::Parse(
        Spec(supplied.key_masks, supplied.evaluations_per_mask), std::move(supplied.part));
    if (!lot.ok()) return Refused("the dealer's {}", Message(lot.status()));
    ClientBatch client(function_, *std::move(lot));

    v1::EvaluateRequest request;
    DM_ASSIGN(BindMessage bind, client.Bind(batch));
    *request.mutable_bind() = ToProto(std::move(bind));
    *request.mutable_bind()->mutable_tickets() = std::move(supplied.tickets);
    DM_ASSIGN(v1::EvaluateResponse response, Exchange(request));

    DM_ASSIGN(QueryMessage query,
              FromServer(client.Query(FromProto(std::move(*response.mutable_bound())))));
    *request.mutable_query() = ToProto(std::move(query));
    DM_ASSIGN(response, Exchange(request));
    return FromServer(client.Finish(FromProto(std::move(*response.mutable_answer()))));
  }

 private:
  LotSpec Spec(size_t key_masks, size_t evaluations_per_mask) const {
    return {key().suite, key().policy, static_cast<uint32_t>(key_masks),
            static_cast<uint32_t>(evaluations_per_mask)};
  }

  size_t LotBytes(size_t evaluations) const {
    return Spec(1, evaluations).ClientBytes() + kLotOverhead;
  }

  const Function function_;
  const std::unique_ptr<LotSupply> lots_;
};

}  // namespace

StatusOr<std::unique_ptr<Session>> NewOneServerSession(const Profile& profile,
                                                       Session::Opening opening) {
  v1::LotOrder order;
  *order.mutable_server_nonces() = opening.opened.nonces();
  order.set_suite(opening.opened.key().suite());
  order.set_policy(opening.opened.key().policy());
  order.set_flow(v1::FLOW_ONE_SERVER);
  DM_ASSIGN(std::unique_ptr<LotSupply> lots, LotSupply::Open(profile, std::move(order)));
  return std::make_unique<OneServerSession>(std::move(opening), std::move(lots));
}

}  // namespace darkmatter
