// The group ristretto255 and its scalars (RFC 9496), over libsodium. Elements and scalars stay in
// their 32-byte encodings, and a list of elements is those encodings end to end.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/secret.h"
#include "core/base/status.h"

namespace darkmatter::rfc9497 {

inline constexpr size_t kElementSize = 32;
inline constexpr size_t kScalarSize = 32;
inline constexpr size_t kProofSize = 2 * kScalarSize;
inline constexpr size_t kOutputSize = 64;

// A little-endian integer below the group order.
using Scalar = Secret<kScalarSize>;

// It wipes itself, since a hashed input and an unblinded answer are secrets.
struct Element : Secret<kElementSize> {};

// A little-endian integer of 64 bytes, modulo the group order.
Scalar ReduceScalar(ByteView sixty_four_bytes);

// Nothing unless the bytes are a scalar's one canonical encoding. For public values only.
std::optional<Scalar> ParseScalar(ByteView bytes);

std::vector<Scalar> RandomScalars(size_t count);

Scalar AddScalars(const Scalar& a, const Scalar& b);
Scalar SubtractScalars(const Scalar& a, const Scalar& b);
Scalar MultiplyScalars(const Scalar& a, const Scalar& b);

// Replaces each scalar with its inverse, at the cost of one inversion and three multiplications
// each. If any is zero, all become zero.
void InvertScalars(std::span<Scalar> scalars);

// The RFC 9496 map from 64 uniform bytes to an element.
Element MapToElement(ByteView sixty_four_bytes);

// These give nothing if an element is not canonically encoded, or if the result is the identity.
// So multiplying an element is all the validation that it needs.
std::optional<Element> Multiply(const Scalar& scalar, ByteView element);
std::optional<Element> MultiplyGenerator(const Scalar& scalar);
std::optional<Element> Add(ByteView a, ByteView b);

// Whether the bytes canonically encode an element other than the identity.
bool IsValidElement(ByteView bytes);

// The length of a list of elements. BadInput if it ends inside one.
StatusOr<size_t> CountElements(ByteView elements);

inline ByteView ElementAt(ByteView elements, size_t i) {
  return elements.subspan(i * kElementSize, kElementSize);
}

// The scalar times element `i` of a list from another party. BadInput if that is not valid.
StatusOr<Element> MultiplyAt(const Scalar& scalar, ByteView elements, size_t i);

}  // namespace darkmatter::rfc9497
