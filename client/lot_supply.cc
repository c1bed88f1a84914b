#include "client/lot_supply.h"

#include <algorithm>

#include "core/base/random.h"
#include "rpc/tickets.h"

namespace darkmatter {
namespace {

// Small lots are ordered several at once, which spreads the cost of a call to the dealer.
constexpr size_t kMostAhead = 16;
constexpr size_t kBytesAhead = 256 << 10;

bool Fits(const SuppliedLot& lot, size_t tweaks, size_t inputs) {
  return LotSpec{.key_masks = static_cast<uint32_t>(lot.key_masks),
                 .evaluations_per_mask = static_cast<uint32_t>(lot.evaluations_per_mask)}
      .Fits(tweaks, inputs);
}

}  // namespace

LotSupply::LotSupply(const Profile& profile, v1::LotOrder order)
    : profile_(profile),
      connection_(profile.dealer),
      stream_(connection_.Open("/darkmatter.v1.Dealer/Deal")) {
  order.set_client_nonce(RandomBytes(kClientNonceSize));
  order.set_serial(1);
  *request_.mutable_order() = std::move(order);
}

StatusOr<std::unique_ptr<LotSupply>> LotSupply::Open(const Profile& profile, v1::LotOrder order) {
  std::unique_ptr<LotSupply> supply(new LotSupply(profile, std::move(order)));
  supply->stream_->Send(v1::DealRequest());
  DM_TRY(supply->Collect());
  return supply;
}

StatusOr<SuppliedLot> LotSupply::Take(size_t tweaks, size_t inputs, size_t lot_bytes) {
  if (ready_.empty() && awaited_) DM_TRY(Collect());
  if (!ready_.empty() && Fits(ready_.front(), tweaks, inputs)) {
    ++streak_;
  } else {
    streak_ = 0;
    ready_.clear();
    Order(tweaks, inputs, 1);
    DM_TRY(Collect());
  }
  SuppliedLot lot = std::move(ready_.front());
  ready_.pop_front();

  if (ready_.empty()) {
    // The dealer's limit on lots is for all of this client's streams together.
    const size_t room = std::min<size_t>(kBytesAhead, limits_.message_bytes()) / lot_bytes;
    const size_t count = std::min<size_t>({streak_, kMostAhead, room, limits_.lots() / 8});
    Order(tweaks, inputs, std::max<size_t>(count, 1));
  }
  return lot;
}

void LotSupply::Order(size_t tweaks, size_t inputs, size_t count) {
  v1::LotOrder& order = *request_.mutable_order();
  order.set_serial(order.serial() + request_.count());
  order.set_key_masks(tweaks);
  order.set_evaluations_per_mask(inputs / tweaks);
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
    ready_.push_back({order.key_masks(), order.evaluations_per_mask(), *std::move(part),
                      std::move(*lot.mutable_tickets())});
    order.set_serial(order.serial() + 1);
  }
  return OkStatus();
}

}  // namespace darkmatter
