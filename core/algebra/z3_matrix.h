// A public matrix over Z3, applied to secret vectors in constant time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/algebra/trits.h"

namespace darkmatter {

class Z3Matrix {
 public:
  // `entries` are 0, 1 or 2, row by row, with at most 2047 columns. A matrix that begins with the
  // identity is recognised, and those columns cost a batch nothing.
  Z3Matrix(size_t rows, size_t columns, std::span<const uint8_t> entries);

  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }
  uint8_t at(size_t row, size_t column) const;

  // The matrix times each row of the batch. Bits are read as the trits 0 and 1.
  Trits operator*(const Trits& vectors) const;
  Trits operator*(const Bits& vectors) const;

 private:
  size_t WordIndex(size_t row, size_t column) const;
  bool BeginsWithIdentity() const;
  Trits Multiply(const Bits& ones, const uint64_t* twos) const;

  // See Z3Layout.
  size_t rows_;
  size_t columns_;
  size_t identity_ = 0;
  std::vector<int8_t> digits_;
  std::vector<uint64_t> ones_;
  std::vector<uint64_t> twos_;
};

}  // namespace darkmatter
