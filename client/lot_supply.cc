#include "client/lot_supply.h"

#include <algorithm>

#include "core/base/random.h"
#include "rpc/tickets.h"

namespace darkmatter {
namespace {

// Small lots are ordered several at once, which spreads the cost of a call to the dealer.
constexpr size_t kMostAhead = 16;
constexpr size_t kBytesAhead = 256 << 10;

}  // namespace

LotSupply::LotSupply(const Profile& profile, const KeyInfo& key, const v1::Opened& opened)
    : profile_(profile),
      connection_(profile.dealer),
      stream_(connection_.Open("/darkmatter.v1.Dealer/Deal")),
      order_{opened.flow(), profile.config.servers, {key.suite, key.policy, 1, 1}} {
  v1::LotOrder& order = *request_.mutable_order();
  *order.mutable_server_nonces() = opened.nonces();
  order.set_client_nonce(RandomBytes(kClientNonceSize));
  order.set_serial(1);
  order.set_suite(opened.key().suite());
  order.set_policy(opened.key().policy());
  order.set_flow(opened.flow());
}

StatusOr<std::unique_ptr<LotSupply>> LotSupply::Open(const Profile& profile, const KeyInfo& key,
                                                     const v1::Opened& opened) {
  std::unique_ptr<LotSupply> supply(new LotSupply(profile, key, opened));
  supply->stream_->Send(v1::DealRequest());
  DM_TRY(supply->Collect());
  return supply;
}

size_t LotSupply::LotBytes(size_t evaluations) const {
  Order order = order_;
  order.spec.key_masks = 1;
  order.spec.evaluations_per_mask = evaluations;
  return order.LotBytes();
}

size_t LotSupply::LargestBatch(size_t most) const {
  size_t batch = std::min<size_t>(most, limits_.lot_evaluations());
  while (batch > 1 && LotBytes(batch) > limits_.message_bytes()) batch /= 2;
  return batch;
}

StatusOr<SuppliedLot> LotSupply::Take(const Batch& batch) {
  if (ready_.empty() && awaited_) DM_TRY(Collect());
  if (!ready_.empty() && ready_.front().spec.Fits(batch.tweaks.size(), batch.inputs.size())) {
    ++streak_;
  } else {
    streak_ = 0;
    ready_.clear();
    Request(batch, 1);
    DM_TRY(Collect());
  }
  SuppliedLot lot = std::move(ready_.front());
  ready_.pop_front();

  if (ready_.empty()) {
    // The dealer's limit on lots is for all of this client's streams together.
    const size_t room =
        std::min<size_t>(kBytesAhead, limits_.message_bytes()) / LotBytes(batch.inputs.size());
    const size_t count = std::min<size_t>({streak_, kMostAhead, room, limits_.lots() / 8});
    Request(batch, std::max<size_t>(count, 1));
  }
  return lot;
}

void LotSupply::Request(const Batch& batch, size_t count) {
  order_.spec.key_masks = batch.tweaks.size();
  order_.spec.evaluations_per_mask = batch.inputs_per_tweak();
  v1::LotOrder& order = *request_.mutable_order();
  order.set_serial(order.serial() + request_.count());
  order.set_key_masks(order_.spec.key_masks);
  order.set_evaluations_per_mask(order_.spec.evaluations_per_mask);
  request_.set_count(count);
  stream_->Send(request_);
  awaited_ = true;
}

Status LotSupply::Collect() {
  awaited_ = false;
  v1::DealResponse response;
  DM_TRY(stream_->Receive(response));
  limits_ = response.limits();
  if (static_cast<uint32_t>(response.lots_size()) != request_.count()) {
    return profile_.dealer.Blame(Refused("it sent the wrong number of lots"));
  }
  v1::LotOrder order = request_.order();
  for (v1::Lot& lot : *response.mutable_lots()) {
    StatusOr<SecretBytes> part = OpenClientPart(*profile_.dealer_key, order, lot.sealed());
    DM_TRY(profile_.dealer.Blame(part.status()));
    ready_.push_back({order_.spec, *std::move(part), std::move(*lot.mutable_tickets())});
    order.set_serial(order.serial() + 1);
  }
  return OkStatus();
}

}  // namespace darkmatter
