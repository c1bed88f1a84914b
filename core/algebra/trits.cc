#include "core/algebra/trits.h"

namespace darkmatter {
namespace {

void Add(Trits& sum, const Bits& term_ones, const Bits& term_twos) {
  DM_CHECK(sum.rows() == term_ones.rows() && sum.width() == term_ones.width());
  const std::span<uint64_t> ones = sum.ones.words();
  const std::span<uint64_t> twos = sum.twos.words();
  const std::span<const uint64_t> other_ones = term_ones.words();
  const std::span<const uint64_t> other_twos = term_twos.words();
  for (size_t i = 0; i < ones.size(); ++i) {
    const uint64_t l1 = ones[i], m1 = twos[i], l2 = other_ones[i], m2 = other_twos[i];
    const uint64_t t = (l1 | m2) ^ (l2 | m1);
    ones[i] = (m1 | m2) ^ t;
    twos[i] = (l1 | l2) ^ t;
  }
}

}  // namespace

Trits Trits::FromBits(Bits bits) {
  Bits zero = Bits::Zero(bits.rows(), bits.width());
  return {std::move(bits), std::move(zero)};
}

Trits& Trits::operator+=(const Trits& other) {
  Add(*this, other.ones, other.twos);
  return *this;
}

Trits& Trits::operator-=(const Trits& other) {
  Add(*this, other.twos, other.ones);  // negation exchanges the planes
  return *this;
}

}  // namespace darkmatter
