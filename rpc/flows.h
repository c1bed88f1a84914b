// Which protocol is spoken, and what its lots hold.
#pragma once

#include <cstddef>

#include "core/base/status.h"
#include "core/split/plan.h"
#include "darkmatter/v1/common.pb.h"

namespace darkmatter {

inline constexpr size_t kServerNonceSize = 32;
inline constexpr size_t kClientNonceSize = 16;

using Nonces = google::protobuf::RepeatedPtrField<std::string>;  // one from each server

v1::Flow ChooseFlow(size_t servers, bool has_dealer, bool public_input);

bool TakesLots(v1::Flow flow);

// For a flow of a split key.
split::Plan PlanOf(v1::Flow flow, size_t servers, const LotSpec& lot);

// A lot's description, checked.
struct Order {
  // BadInput unless every field is present and in range.
  static StatusOr<Order> Read(const v1::LotOrder& order);

  // More than the lot takes in the dealer's response, and than its tickets take in a Bind.
  size_t LotBytes() const;
  size_t TicketBytes() const;

  v1::Flow flow;
  size_t servers;
  LotSpec spec;
};

}  // namespace darkmatter
