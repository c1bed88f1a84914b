// The mathematics one coordinate at a time, as the specification writes it, to test core against.
#pragma once

#include <random>
#include <vector>

#include "core/algebra/ring.h"
#include "core/algebra/trits.h"

namespace darkmatter::plain {

using Vector = std::vector<uint8_t>;
using Rows = std::vector<Vector>;

Rows Random(std::mt19937_64& random, size_t rows, size_t width, int modulus);

// Reading checks that spare bits are clear and that no trit is in both planes.
Rows Read(const Bits& bits);
Rows Read(const Trits& trits);
Bits ToBits(const Rows& rows, size_t width);
Trits ToTrits(const Rows& rows, size_t width);

Vector RingProduct(const Ring& ring, const Vector& a, const Vector& b);
Vector MatrixProduct(const Rows& matrix, const Vector& vector, int modulus);

uint8_t AesFieldProduct(uint8_t a, uint8_t b);

}  // namespace darkmatter::plain
