#pragma once

#include <cstddef>
#include <cstdint>

namespace darkmatter {

// The polynomial X^(64 * words) + tail over Z2. `words` is 1, 4 or 5, and `tail` is below 2^32.
struct Modulus {
  size_t words;
  uint64_t tail;
};

}  // namespace darkmatter
