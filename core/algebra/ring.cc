#include "core/algebra/ring.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <vector>

#include "core/kernels/kernels.h"

namespace darkmatter {
namespace {

// The exponent of an inversion is 2^ones - 1, for this many ones. See InvertOne.
size_t InversionOnes(const Ring& ring) {
  return ring.is_field() ? ring.bits() - 1 : std::countr_zero(ring.bits());
}

// Squaring is linear over Z2, so a long run of squarings is one product with a public matrix. This
// keeps the matrices of the runs that an inversion takes.
class Squarer {
 public:
  explicit Squarer(const Ring& ring) : modulus_(ring.modulus()) {
    constexpr size_t kShortestWorthAMatrix = 6;
    for (size_t times = InversionOnes(ring) / 2; times >= kShortestWorthAMatrix; times /= 2) {
      Fill(images_[times], times);
    }
  }

  static const Squarer& Of(const Ring& ring) {
    static const Squarer kField256(Ring::Field256());
    static const Squarer kField320(Ring::Field320());
    static const Squarer kCirculant256(Ring::Circulant256());
    if (!ring.is_field()) return kCirculant256;
    return ring.bits() == 256 ? kField256 : kField320;
  }

  void Square(uint64_t* element, size_t times) const {
    if (const auto images = images_.find(times); images != images_.end()) {
      ActiveKernels().ring_map(modulus_, images->second.words.data(), element);
    } else {
      ActiveKernels().ring_square(modulus_, element, times);
    }
  }

 private:
  // Aligned, since a vector that straddles two cache lines takes twice as long to load.
  struct alignas(64) Images {
    std::array<uint64_t, size_t{5} * 320> words;
  };

  // The image of X^i is the i-th power of the image of X.
  void Fill(Images& images, size_t times) const {
    const size_t bits = 64 * modulus_.words;
    std::vector<uint64_t> image_of_x(modulus_.words);
    std::vector<uint64_t> power(modulus_.words);
    image_of_x[0] = 2;
    power[0] = 1;
    ActiveKernels().ring_square(modulus_, image_of_x.data(), times);
    for (size_t i = 0; i < bits; ++i) {
      for (size_t j = 0; j < power.size(); ++j) images.words.at(j * bits + i) = power[j];
      ActiveKernels().ring_multiply(modulus_, image_of_x.data(), true, power.data(), 1,
                                    power.data());
    }
  }

  Modulus modulus_;
  std::map<size_t, Images> images_;
};

}  // namespace

Bits Ring::Multiply(const Bits& factors, Bits elements) const {
  DM_CHECK(factors.width() == bits() && elements.width() == bits());
  if (elements.rows() == 0) return elements;
  DM_CHECK(factors.rows() > 0 && elements.rows() % factors.rows() == 0);
  const auto multiply = ActiveKernels().ring_multiply;
  const size_t run = elements.rows() / factors.rows();
  if (run == 1) {
    uint64_t* words = elements.words().data();
    multiply(modulus_, factors.words().data(), false, words, elements.rows(), words);
    return elements;
  }
  for (size_t i = 0; i < factors.rows(); ++i) {
    uint64_t* words = elements.row(i * run).data();
    multiply(modulus_, factors.row(i).data(), true, words, run, words);
  }
  return elements;
}

Bits Ring::ToUnits(Bits elements) const {
  for (size_t i = 0; i < elements.rows(); ++i) {
    // Fold every bit into bit 0: by OR to find zero, by XOR to find the weight's parity.
    uint64_t folded = 0;
    for (const uint64_t word : elements.row(i)) folded = is_field() ? folded | word : folded ^ word;
    for (int shift = 32; shift > 0; shift /= 2) {
      folded = is_field() ? folded | folded >> shift : folded ^ folded >> shift;
    }
    elements.row(i)[0] ^= ~folded & 1;
  }
  return elements;
}

// Montgomery's trick, as a tree so that each level is a batch: 1/a = b/(a·b) and 1/b = a/(a·b).
Bits Ring::Invert(const Bits& units) const {
  if (units.rows() <= 1) return units.rows() == 0 ? units : InvertOne(units);
  const size_t half = DivideUp(units.rows(), 2);  // with an odd count, the halves share a row
  Bits front = units.Rows(0, half);
  Bits back = units.Rows(units.rows() - half, half);
  const Bits joint = Invert(Multiply(front, back));

  Bits inverses = Bits::Uninitialized(units.rows(), bits());
  std::ranges::copy(Multiply(joint, std::move(back)).words(), inverses.words().begin());
  std::ranges::copy_backward(Multiply(joint, std::move(front)).words(), inverses.words().end());
  return inverses;
}

// Itoh and Tsujii. In a field of n bits the inverse is a^(2^n - 2), the square of a^(2^(n-1) - 1).
// In the circulant ring a^n = 1, so it is a^(2^log2(n) - 1).
Bits Ring::InvertOne(const Bits& unit) const {
  const Kernels& kernels = ActiveKernels();
  const Squarer& squarer = Squarer::Of(*this);
  const size_t goal = InversionOnes(*this);
  Bits result = unit;  // always unit^(2^ones - 1)
  Bits previous = unit;
  uint64_t* power = result.words().data();
  for (int bit = std::bit_width(goal) - 2; bit >= 0; --bit) {
    const size_t ones = goal >> (bit + 1);
    std::ranges::copy(result.words(), previous.words().begin());
    squarer.Square(power, ones);
    kernels.ring_multiply(modulus_, previous.words().data(), true, power, 1, power);
    if ((goal >> bit & 1) != 0) {
      kernels.ring_square(modulus_, power, 1);
      kernels.ring_multiply(modulus_, unit.words().data(), true, power, 1, power);
    }
  }
  if (is_field()) kernels.ring_square(modulus_, power, 1);
  return result;
}

}  // namespace darkmatter
