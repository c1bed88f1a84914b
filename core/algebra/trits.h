// Vectors over Z3, a batch at a time.
#pragma once

#include <cstddef>

#include "core/algebra/bits.h"

namespace darkmatter {

// Two planes of one shape, which are never both set: where a trit is one, and where it is two.
struct Trits {
  Bits ones;
  Bits twos;

  static Trits Uninitialized(size_t rows, size_t width) {
    return {Bits::Uninitialized(rows, width), Bits::Uninitialized(rows, width)};
  }

  // Each bit read as the trit 0 or 1.
  static Trits FromBits(Bits bits);

  size_t rows() const { return ones.rows(); }
  size_t width() const { return ones.width(); }

  void Truncate(size_t rows) {
    ones.Truncate(rows);
    twos.Truncate(rows);
  }

  // Coordinate by coordinate, with a batch of the same shape.
  Trits& operator+=(const Trits& other);
  Trits& operator-=(const Trits& other);
};

inline Trits operator+(Trits a, const Trits& b) { return std::move(a += b); }
inline Trits operator-(Trits a, const Trits& b) { return std::move(a -= b); }

}  // namespace darkmatter
