#include "tests/core/plain.h"

#include <gtest/gtest.h>

namespace darkmatter::plain {
namespace {

Bits Plane(const Rows& rows, size_t width, uint8_t value) {
  Bits bits = Bits::Zero(rows.size(), width);
  for (size_t r = 0; r < rows.size(); ++r) {
    for (size_t i = 0; i < width; ++i) {
      if (rows[r][i] == value) bits.row(r)[i / 64] |= uint64_t{1} << i % 64;
    }
  }
  return bits;
}

}  // namespace

Rows Random(std::mt19937_64& random, size_t rows, size_t width, int modulus) {
  Rows values(rows, Vector(width));
  for (Vector& row : values) {
    for (uint8_t& value : row) value = random() % modulus;
  }
  return values;
}

Rows Read(const Bits& bits) {
  Rows rows(bits.rows(), Vector(bits.width()));
  for (size_t r = 0; r < rows.size(); ++r) {
    for (size_t i = 0; i < bits.width(); ++i) rows[r][i] = bits.row(r)[i / 64] >> i % 64 & 1;
    if (bits.width() % 64 != 0) {
      EXPECT_EQ(bits.row(r).back() >> bits.width() % 64, 0U) << "spare bits in row " << r;
    }
  }
  return rows;
}

Rows Read(const Trits& trits) {
  Rows rows = Read(trits.ones);
  const Rows twos = Read(trits.twos);
  for (size_t r = 0; r < rows.size(); ++r) {
    for (size_t i = 0; i < trits.width(); ++i) rows[r][i] += 2 * twos[r][i];
    EXPECT_EQ(std::ranges::count(rows[r], 3), 0) << "in row " << r;
  }
  return rows;
}

Bits ToBits(const Rows& rows, size_t width) { return Plane(rows, width, 1); }

Trits ToTrits(const Rows& rows, size_t width) {
  return {Plane(rows, width, 1), Plane(rows, width, 2)};
}

Vector RingProduct(const Ring& ring, const Vector& a, const Vector& b) {
  const size_t n = ring.bits();
  Vector product(2 * n);
  for (size_t i = 0; i < n; ++i) {
    if (a[i] == 0) continue;
    for (size_t j = 0; j < n; ++j) product[i + j] ^= b[j];
  }
  for (size_t i = 2 * n - 1; i >= n; --i) {
    for (size_t j = 0; j < 32; ++j) product[i - n + j] ^= product[i] & ring.modulus().tail >> j;
  }
  product.resize(n);
  return product;
}

Vector MatrixProduct(const Rows& matrix, const Vector& vector, int modulus) {
  Vector product;
  for (const Vector& row : matrix) {
    int sum = 0;
    for (size_t i = 0; i < row.size(); ++i) sum += row[i] * vector[i];
    product.push_back(sum % modulus);
  }
  return product;
}

uint8_t AesFieldProduct(uint8_t a, uint8_t b) {
  int product = 0;
  for (int i = 7; i >= 0; --i) {
    product = product << 1 ^ (product >> 7) * 0x11b ^ (b >> i & 1) * a;
  }
  return product;
}

}  // namespace darkmatter::plain
