#include "core/rfc9497/group.h"

#include <sodium.h>

#include <algorithm>
#include <utility>

#include "core/base/random.h"

namespace darkmatter::rfc9497 {
namespace {

constexpr size_t kWideSize = 64;

// libsodium 1.0.18 checks all of an encoding but its top bit.
bool HasElementShape(ByteView bytes) {
  // Safe: the bit is clear in every element that is made from a secret.
  return bytes.size() == kElementSize && Declassified(bytes.back() >> 7) == 0;
}

std::optional<Element> KeepIf(bool valid, const Element& element) {
  // Safe: with secrets this fails with probability 2^-252, and otherwise on public bytes alone.
  if (!Declassified(valid)) return std::nullopt;
  return element;
}

bool IsIdentity(ByteView element) { return sodium_is_zero(element.data(), kElementSize) == 1; }

}  // namespace

Scalar ReduceScalar(ByteView sixty_four_bytes) {
  DM_CHECK(sixty_four_bytes.size() == kWideSize);
  Scalar scalar;
  crypto_core_ristretto255_scalar_reduce(scalar.data(), sixty_four_bytes.data());
  return scalar;
}

std::optional<Scalar> ParseScalar(ByteView bytes) {
  if (bytes.size() != kScalarSize) return std::nullopt;
  std::array<uint8_t, kWideSize> wide{};
  std::ranges::copy(bytes, wide.begin());
  Scalar scalar = ReduceScalar(wide);
  if (!std::ranges::equal(scalar, bytes)) return std::nullopt;
  return scalar;
}

std::vector<Scalar> RandomScalars(size_t count) {
  SecretBytes random(count * kWideSize);
  FillRandom(random);
  MarkSecret(random);
  std::vector<Scalar> scalars(count);
  for (size_t i = 0; i < count; ++i) scalars[i] = ReduceScalar({&random[i * kWideSize], kWideSize});
  return scalars;
}

Scalar AddScalars(const Scalar& a, const Scalar& b) {
  Scalar sum;
  crypto_core_ristretto255_scalar_add(sum.data(), a.data(), b.data());
  return sum;
}

Scalar SubtractScalars(const Scalar& a, const Scalar& b) {
  Scalar difference;
  crypto_core_ristretto255_scalar_sub(difference.data(), a.data(), b.data());
  return difference;
}

Scalar MultiplyScalars(const Scalar& a, const Scalar& b) {
  Scalar product;
  crypto_core_ristretto255_scalar_mul(product.data(), a.data(), b.data());
  return product;
}

// Montgomery's trick: invert the product of all, then peel the factors off one by one.
void InvertScalars(std::span<Scalar> scalars) {
  if (scalars.empty()) return;
  std::vector<Scalar> products(scalars.begin(), scalars.end());
  for (size_t i = 1; i < products.size(); ++i) {
    products[i] = MultiplyScalars(products[i - 1], scalars[i]);
  }
  Scalar inverse;  // Of products[i].
  crypto_core_ristretto255_scalar_invert(inverse.data(), products.back().data());
  for (size_t i = scalars.size() - 1; i > 0; --i) {
    const Scalar factor = std::exchange(scalars[i], MultiplyScalars(inverse, products[i - 1]));
    inverse = MultiplyScalars(inverse, factor);
  }
  scalars[0] = inverse;
}

Element MapToElement(ByteView sixty_four_bytes) {
  DM_CHECK(sixty_four_bytes.size() == kWideSize);
  Element element;
  crypto_core_ristretto255_from_hash(element.data(), sixty_four_bytes.data());
  return element;
}

std::optional<Element> Multiply(const Scalar& scalar, ByteView element) {
  if (!HasElementShape(element)) return std::nullopt;
  Element product;
  // libsodium branches on whether the element decodes. Valgrind reports that for a hashed input,
  // but such an element always decodes.
  const int error = crypto_scalarmult_ristretto255(product.data(), scalar.data(), element.data());
  return KeepIf(error == 0, product);
}

std::optional<Element> MultiplyGenerator(const Scalar& scalar) {
  Element product;
  const int error = crypto_scalarmult_ristretto255_base(product.data(), scalar.data());
  return KeepIf(error == 0, product);
}

std::optional<Element> Add(ByteView a, ByteView b) {
  if (!HasElementShape(a) || !HasElementShape(b)) return std::nullopt;
  Element sum;
  if (crypto_core_ristretto255_add(sum.data(), a.data(), b.data()) != 0) return std::nullopt;
  return KeepIf(!IsIdentity(sum), sum);
}

bool IsValidElement(ByteView bytes) {
  return HasElementShape(bytes) && !IsIdentity(bytes) &&
         crypto_core_ristretto255_is_valid_point(bytes.data()) == 1;
}

StatusOr<size_t> CountElements(ByteView elements) {
  if (elements.size() % kElementSize != 0) {
    return BadInput("{} bytes are not a whole number of {}-byte ristretto255 elements",
                    elements.size(), kElementSize);
  }
  return elements.size() / kElementSize;
}

StatusOr<Element> MultiplyAt(const Scalar& scalar, ByteView elements, size_t i) {
  if (const auto product = Multiply(scalar, ElementAt(elements, i))) return *product;
  return BadInput("element {} is the identity, or not a canonical ristretto255 encoding", i + 1);
}

}  // namespace darkmatter::rfc9497
