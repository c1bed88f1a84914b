// The step from a hashed input z to the weak PRF's input x: the first bits of E_0 ‖ E_1 ‖ E_2, with
// E_i = AES-128(key i, z) + z. The keys are public. z is secret, and all of this is constant time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/algebra/bits.h"

namespace darkmatter {

class InputExpander {
 public:
  using Block = std::array<uint8_t, 16>;

  // One key for each 128 bits of x, or part of them.
  InputExpander(size_t bits, std::span<const Block> keys);

  size_t blocks() const { return DivideUp(bits_, 128); }

  // [block][round 0 to 10][16].
  const uint8_t* round_keys() const { return round_keys_.front().data(); }

  // x for each 128-bit row of z.
  Bits Expand(const Bits& z) const;

  // For each row: z, then the field inverse of every S-box's input, by block, round and byte.
  Bits Witness(const Bits& z) const;

 private:
  size_t bits_;
  std::vector<Block> round_keys_;
};

}  // namespace darkmatter
