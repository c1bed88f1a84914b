#include "core/primitives/hmac_sha512.h"

namespace darkmatter {
namespace {

void Begin(SHA512_CTX& hash, const Seed& key, uint8_t pad) {
  Secret<SHA512_CBLOCK> block;
  block.fill(pad);
  for (size_t i = 0; i < key.size(); ++i) block[i] ^= key[i];
  SHA512_Init(&hash);
  SHA512_Update(&hash, block.data(), block.size());
}

}  // namespace

HmacSha512::HmacSha512(const Seed& key) {
  Begin(keyed_->inner, key, 0x36);
  Begin(keyed_->outer, key, 0x5c);
}

Secret<64> HmacSha512::operator()(std::initializer_list<ByteView> parts) const {
  Hashes hashes = *keyed_;
  Secret<64> digest;
  for (const ByteView part : parts) SHA512_Update(&hashes.inner, part.data(), part.size());
  SHA512_Final(digest.data(), &hashes.inner);
  SHA512_Update(&hashes.outer, digest.data(), digest.size());
  SHA512_Final(digest.data(), &hashes.outer);
  Wipe(&hashes, sizeof hashes);
  return digest;
}

}  // namespace darkmatter
