#include <algorithm>

#include "core/base/random.h"
#include "core/signature/circuit.h"
#include "core/signature/signature.h"

namespace darkmatter::signature {
namespace {

// The parameters that a key's header names, if the rest has the size that they call for.
StatusOr<const Parameters*> ReadHeader(ByteView bytes, bool with_secret) {
  const std::string_view kind = with_secret ? "secret" : "public";
  if (bytes.size() < kHeaderSize) return BadInput("the {} key is cut short", kind);
  const std::optional<Scheme> scheme = SchemeNumbered(bytes[1]);
  if (bytes[0] != kVersion || !scheme) {
    return BadInput("this is no {} key, or one from a newer version", kind);
  }
  const Parameters& parameters = ParametersOf(*scheme);
  const size_t size = kHeaderSize + (with_secret ? parameters.secret_size() : 0) +
                      CircuitsOf(parameters).body_size(parameters);
  if (bytes.size() != size) {
    return BadInput("a {} {} key has {} bytes, not {}", parameters.name, kind, size, bytes.size());
  }
  return &parameters;
}

}  // namespace

StatusOr<PublicKey> PublicKey::Decode(ByteView bytes) {
  DM_ASSIGN(const Parameters* parameters, ReadHeader(bytes, /*with_secret=*/false));
  auto circuit = CircuitsOf(*parameters).decode(*parameters, bytes.subspan(kHeaderSize));
  if (circuit == nullptr) return BadInput("the public key is damaged: a value is out of range");
  return PublicKey(bytes.ToString(), std::move(circuit));
}

SecretKey SecretKey::Generate(Scheme scheme) {
  const Parameters& parameters = ParametersOf(scheme);
  SecretBytes secret(parameters.secret_size());
  FillRandom(secret);
  secret.back() &= ~parameters.spare_bits();
  const std::string body = CircuitsOf(parameters).generate(parameters, secret);
  return {PublicKey::Decode(Header(scheme) + body).value(), secret};
}

StatusOr<SecretKey> SecretKey::Decode(ByteView bytes) {
  DM_ASSIGN(const Parameters* parameters, ReadHeader(bytes, /*with_secret=*/true));
  const ByteView secret = bytes.subspan(kHeaderSize, parameters->secret_size());
  const ByteView body = bytes.subspan(kHeaderSize + secret.size());
  DM_ASSIGN(PublicKey public_key, PublicKey::Decode(Header(parameters->scheme) + body.ToString()));
  // Safe: the spare bits of every valid key are zero.
  if (Declassified(secret.back() & parameters->spare_bits()) != 0 ||
      !public_key.circuit().Evaluate(secret)) {
    return BadInput("the secret key is damaged: it does not match its public half");
  }
  return SecretKey(std::move(public_key), secret);
}

SecretBytes SecretKey::Encode() const {
  SecretBytes bytes;
  Append(bytes, Header(scheme()));
  Append(bytes, preimage_);
  Append(bytes, ByteView(public_key_.Encode()).subspan(kHeaderSize));
  return bytes;
}

}  // namespace darkmatter::signature
