// Lots: the dealer's correlated randomness for one batch. Using any of it twice gives away the key
// or the inputs, so a lot cannot be copied, and a batch consumes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "core/algebra/trits.h"
#include "core/base/secret.h"
#include "core/base/status.h"
#include "core/oprf/suite.h"

namespace darkmatter {

// A login is 1 x 1, a bulk job 1 x many, and a table of records many x 1.
struct LotSpec {
  static constexpr size_t kMaxEvaluations = 65536;

  Suite suite;
  Policy policy;
  uint32_t key_masks;
  uint32_t evaluations_per_mask;

  size_t evaluations() const { return size_t{key_masks} * evaluations_per_mask; }

  // BadInput for ristretto255, or for no evaluations or too many.
  Status Validate() const;

  // Whether a batch of this shape can use the lot. What it does not use is lost.
  bool Fits(size_t tweaks, size_t inputs) const;

  // The size of the client's part: its seed, the proof's tags if checked, and the corrections r_c.
  size_t ClientBytes() const;

  bool operator==(const LotSpec&) const = default;
};

// The dealer's whole job: the client's part for these two fresh seeds. The server's part is its
// seed. The spec must be valid.
SecretBytes Deal(const LotSpec& spec, const Seed& client_seed, const Seed& server_seed);

class ClientLot {
 public:
  // BadInput for a wrong length or a trit out of range.
  static StatusOr<ClientLot> Parse(const LotSpec& spec, SecretBytes dealt);

  ClientLot(ClientLot&&) = default;
  ClientLot& operator=(ClientLot&&) = default;

  const LotSpec& spec() const { return spec_; }

 private:
  friend class ClientBatch;

  ClientLot(const LotSpec& spec, SecretBytes dealt, Trits corrections)
      : spec_(spec), dealt_(std::move(dealt)), corrections_(std::move(corrections)) {}

  bool spent() const { return dealt_.empty(); }
  Seed seed() const;
  std::span<const uint64_t> tags() const;

  LotSpec spec_;
  SecretBytes dealt_;
  Trits corrections_;
};

class ServerLot {
 public:
  // The spec must be valid.
  ServerLot(const LotSpec& spec, const Seed& seed)
      : spec_(spec), seed_(std::make_unique<Seed>(seed)) {}

  const LotSpec& spec() const { return spec_; }

 private:
  friend class ServerBatch;

  LotSpec spec_;
  std::unique_ptr<Seed> seed_;  // null once spent
};

// What the dealer and the server both draw from the server's seed: S, ṽ and r_s.
Bits KeyMasks(Suite suite, const Seed& server_seed, size_t count);
Bits ProductMasks(Suite suite, const Seed& server_seed, size_t count);
Trits ServerShares(Suite suite, const Seed& server_seed, size_t count);

// What the dealer and the client both draw from the client's seed: ũ.
Bits InputMasks(Suite suite, const Seed& client_seed, size_t count);

}  // namespace darkmatter
