// Trits on the wire: three to five bits, by bitwise logic alone, so in constant time.
//
// Each plane is serialised as Bits are, padded with zeros to a multiple of three bytes, and cut
// into thirds a, b and c. The packing is five strings p0 to p4 of that length, where at each bit:
//
//                     p0      p1      p2      p3      p4
//   c < 2             a is 1  a is 2  b is 1  b is 2  c is 1
//   c = 2 and a < 2   1       1       b is 1  b is 2  a is 1
//   c = 2 and a = 2   b is 1  b is 2  1       1       0
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/algebra/trits.h"

namespace darkmatter {

constexpr size_t PackedTritsSize(size_t rows, size_t width) {
  return 5 * DivideUp(rows * DivideUp(width, 8), 3);
}

// `out` has PackedTritsSize bytes.
void PackTrits(const Trits& trits, MutableBytes out);
std::string PackTrits(const Trits& trits);

// BadInput, naming `what`, for a wrong length, one of the five patterns that the table leaves out,
// or padding that is not zero.
StatusOr<Trits> UnpackTrits(ByteView packed, size_t rows, size_t width, std::string_view what);

}  // namespace darkmatter
