#include "core/algebra/z3_matrix.h"

#include <algorithm>

#include "core/kernels/kernels.h"

namespace darkmatter {

Z3Matrix::Z3Matrix(size_t rows, size_t columns, std::span<const uint8_t> entries)
    : rows_(rows),
      columns_(columns),
      ones_(DivideUp(columns, 64) * 64 * DivideUp(rows, 64)),
      twos_(ones_.size()) {
  DM_CHECK(entries.size() == rows * columns && columns < 2048);
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns; ++column) {
      const uint64_t entry = entries[row * columns + column];
      ones_[WordIndex(row, column)] |= (entry & 1) << column % 64;
      twos_[WordIndex(row, column)] |= (entry >> 1) << column % 64;
    }
  }

  if (BeginsWithIdentity()) identity_ = rows;
  for (size_t pass = identity_; pass < columns; pass += Z3Layout::kColumnsPerPass) {
    for (size_t row = 0; row < rows; ++row) {
      for (size_t table = 0; table < Z3Layout::kTablesPerPass; ++table) {
        const size_t first = pass + table * Z3Layout::kColumnsPerTable;
        int digit = 0;
        for (size_t end = std::min(first + Z3Layout::kColumnsPerTable, columns); end > first;
             --end) {
          digit = 3 * digit + (entries[row * columns + end - 1] + 1) % 3 - 1;
        }
        digits_.push_back(static_cast<int8_t>(digit));
      }
    }
  }
}

size_t Z3Matrix::WordIndex(size_t row, size_t column) const {
  return column / 64 * 64 * DivideUp(rows_, 64) + row;
}

uint8_t Z3Matrix::at(size_t row, size_t column) const {
  const size_t word = WordIndex(row, column);
  return (ones_[word] >> column % 64 & 1) + 2 * (twos_[word] >> column % 64 & 1);
}

bool Z3Matrix::BeginsWithIdentity() const {
  if (columns_ < rows_) return false;
  for (size_t row = 0; row < rows_; ++row) {
    for (size_t column = 0; column < rows_; ++column) {
      if (at(row, column) != (row == column ? 1 : 0)) return false;
    }
  }
  return true;
}

Trits Z3Matrix::operator*(const Trits& vectors) const {
  return Multiply(vectors.ones, vectors.twos.words().data());
}

Trits Z3Matrix::operator*(const Bits& vectors) const { return Multiply(vectors, nullptr); }

Trits Z3Matrix::Multiply(const Bits& ones, const uint64_t* twos) const {
  DM_CHECK(ones.width() == columns_);
  Trits product = Trits::Uninitialized(ones.rows(), rows_);
  ActiveKernels().z3_multiply(
      {rows_, columns_, identity_, digits_.data(), ones_.data(), twos_.data()}, ones.words().data(),
      twos, ones.rows(), product.ones.words().data(), product.twos.words().data());
  return product;
}

}  // namespace darkmatter
