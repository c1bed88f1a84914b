// The hashes of RFC 9497, ristretto255-SHA512, and the limits that their two-byte lengths impose.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/base/bytes.h"
#include "core/base/secret.h"
#include "core/base/status.h"
#include "core/rfc9497/group.h"
#include "core/rfc9497/mode.h"

namespace darkmatter::rfc9497 {

inline constexpr size_t kMaxFieldSize = 65535;

// A message to hash, built field by field.
class Transcript {
 public:
  Transcript& Raw(ByteView bytes);
  // With its length in front. At most kMaxFieldSize bytes.
  Transcript& Framed(ByteView bytes);

  Secret<64> Sha512() const;
  Scalar ToScalar(Mode mode, std::string_view purpose = "HashToScalar-") const;

 private:
  SecretBytes bytes_;
};

// `purpose`, then the RFC's contextString.
std::string DomainTag(std::string_view purpose, Mode mode);

// BadInput if the info is too long, or is given outside mode 2.
Status ValidateInfo(Mode mode, ByteView info);

// What mode 2 adds to the key (m).
Scalar HashInfo(ByteView info);

// scalar · HashToGroup(input). BadInput if the input is too long.
StatusOr<Element> HashAndMultiply(Mode mode, const Scalar& scalar, ByteView input);

// The function's value, given the unblinded element.
Secret<kOutputSize> HashOutput(Mode mode, ByteView input, ByteView info, const Element& element);

}  // namespace darkmatter::rfc9497
