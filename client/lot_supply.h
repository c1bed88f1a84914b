// The lots of one stream to the server, ordered ahead of need.
#pragma once

#include <cstddef>
#include <deque>
#include <memory>

#include "client/profile.h"
#include "darkmatter/v1/dealer.pb.h"
#include "rpc/connection.h"

namespace darkmatter {

// A lot as the dealer sent it, with the client's part unsealed.
struct SuppliedLot {
  size_t key_masks;
  size_t evaluations_per_mask;
  SecretBytes part;
  google::protobuf::RepeatedPtrField<v1::Ticket> tickets;
};

// Lots do not depend on inputs, so while one is in use the next of the same shape is on its way.
// For one thread at a time. After an error it must be destroyed.
class LotSupply {
 public:
  // Connects, and learns the dealer's limits. `order` has all but the client's nonce, the serial
  // and the shape. The profile must outlive the supply.
  static StatusOr<std::unique_ptr<LotSupply>> Open(const Profile& profile, v1::LotOrder order);

  const v1::Limits& limits() const { return limits_; }

  // A lot that the batch fits, with a serial above all before it. `lot_bytes` is the size of such a
  // lot, from which follows how many to order at once.
  StatusOr<SuppliedLot> Take(size_t tweaks, size_t inputs, size_t lot_bytes);

 private:
  LotSupply(const Profile& profile, v1::LotOrder order);

  void Order(size_t tweaks, size_t inputs, size_t count);
  Status Collect();

  const Profile& profile_;
  Connection connection_;
  std::unique_ptr<Stream> stream_;
  v1::Limits limits_;
  v1::DealRequest request_;  // the latest
  bool awaited_ = false;     // whether its response is yet to be read
  size_t streak_ = 0;        // of batches that found their lot ordered already
  std::deque<SuppliedLot> ready_;
};

}  // namespace darkmatter
