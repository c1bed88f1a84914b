// The lots of one stream to the server, ordered ahead of need.
#pragma once

#include <cstddef>
#include <deque>
#include <memory>

#include "client/profile.h"
#include "darkmatter/v1/dealer.pb.h"
#include "rpc/connection.h"
#include "rpc/flows.h"

namespace darkmatter {

// A lot as the dealer sent it, with the client's part unsealed.
struct SuppliedLot {
  LotSpec spec;
  SecretBytes part;
  google::protobuf::RepeatedPtrField<v1::Ticket> tickets;
};

// Lots do not depend on inputs, so while one is in use the next of the same shape is on its way.
// For one thread at a time. After an error it must be destroyed.
class LotSupply {
 public:
  // Connects, and learns the dealer's limits. The profile must outlive the supply.
  static StatusOr<std::unique_ptr<LotSupply>> Open(const Profile& profile, v1::Flow flow,
                                                   Suite suite, Policy policy,
                                                   const Nonces& server_nonces);

  // The largest batch, up to `most`, whose lot is within the dealer's limits.
  size_t LargestBatch(size_t most) const;

  // A lot that such a batch fits, with a serial above all before it.
  StatusOr<SuppliedLot> Take(size_t tweaks, size_t inputs);

 private:
  LotSupply(const Profile& profile, const Order& order, const Nonces& server_nonces);

  size_t LotBytes(size_t evaluations) const;
  void Request(size_t tweaks, size_t inputs, size_t count);
  Status Collect();

  const Profile& profile_;
  Connection connection_;
  std::unique_ptr<Stream> stream_;
  v1::Limits limits_;
  Order order_;              // the latest
  v1::DealRequest request_;  // for that order
  bool awaited_ = false;     // whether its response is yet to be read
  size_t streak_ = 0;        // of batches that found their lot ordered already
  std::deque<SuppliedLot> ready_;
};

}  // namespace darkmatter
