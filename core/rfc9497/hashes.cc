#include "core/rfc9497/hashes.h"

#include <sodium.h>

#include <initializer_list>

namespace darkmatter::rfc9497 {
namespace {

Secret<64> HashParts(std::initializer_list<ByteView> parts) {
  crypto_hash_sha512_state state;  // Finishing wipes it.
  crypto_hash_sha512_init(&state);
  for (const ByteView part : parts) crypto_hash_sha512_update(&state, part.data(), part.size());
  Secret<64> digest;
  crypto_hash_sha512_final(&state, digest.data());
  return digest;
}

// expand_message_xmd (RFC 9380, section 5.3.1) for 64 bytes, which are its first block.
Secret<64> ExpandMessage(ByteView message, std::string tag) {
  static constexpr std::array<uint8_t, 128> kZeroBlock{};
  tag += BigEndian(tag.size(), 1);
  const auto b0 = HashParts({kZeroBlock, message, BigEndian(64, 2), BigEndian(0, 1), tag});
  return HashParts({b0, BigEndian(1, 1), tag});
}

}  // namespace

Transcript& Transcript::Raw(ByteView bytes) {
  Append(bytes_, bytes);
  return *this;
}

Transcript& Transcript::Framed(ByteView bytes) {
  DM_CHECK(bytes.size() <= kMaxFieldSize);
  return Raw(BigEndian(bytes.size(), 2)).Raw(bytes);
}

Secret<64> Transcript::Sha512() const { return HashParts({bytes_}); }

Scalar Transcript::ToScalar(Mode mode, std::string_view purpose) const {
  return ReduceScalar(ExpandMessage(bytes_, DomainTag(purpose, mode)));
}

std::string DomainTag(std::string_view purpose, Mode mode) {
  return fmt::format("{}OPRFV1-{}-ristretto255-SHA512", purpose, static_cast<char>(mode));
}

Status ValidateInfo(Mode mode, ByteView info) {
  if (mode != Mode::kPoprf && !info.empty()) {
    return BadInput("mode {} takes no tweak (the RFC's info); only poprf does", Name(mode));
  }
  if (info.size() > kMaxFieldSize) {
    return BadInput("the info has {} bytes; the limit is {}", info.size(), kMaxFieldSize);
  }
  return OkStatus();
}

Scalar HashInfo(ByteView info) {
  return Transcript().Raw("Info").Framed(info).ToScalar(Mode::kPoprf);
}

StatusOr<Element> HashAndMultiply(Mode mode, const Scalar& scalar, ByteView input) {
  if (input.size() > kMaxFieldSize) {
    return BadInput("an input has {} bytes; the limit is {}", input.size(), kMaxFieldSize);
  }
  const Element hashed = MapToElement(ExpandMessage(input, DomainTag("HashToGroup-", mode)));
  if (const auto product = Multiply(scalar, hashed)) return *product;
  return BadInput("the scalar is zero, or an input hashes to the identity");
}

Secret<kOutputSize> HashOutput(Mode mode, ByteView input, ByteView info, const Element& element) {
  Transcript transcript;
  transcript.Framed(input);
  if (mode == Mode::kPoprf) transcript.Framed(info);
  return transcript.Framed(element).Raw("Finalize").Sha512();
}

}  // namespace darkmatter::rfc9497
