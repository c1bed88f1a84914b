// SHA-256, for one message at a time and for many short ones.
#pragma once

#include <openssl/sha.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "core/base/bytes.h"
#include "core/base/secret.h"

namespace darkmatter {

using Digest = Secret<32>;

// A hash in progress. Copying one is cheap, which is why this is not OpenSSL's EVP interface.
class Sha256 {
 public:
  Sha256();
  Sha256(const Sha256&) = default;
  Sha256& operator=(const Sha256&) = default;
  ~Sha256() { Wipe(&context_, sizeof context_); }

  // Having absorbed SHA-256(tag) twice, which fills one block.
  static Sha256 Tagged(std::string_view tag);

  Sha256& Add(ByteView bytes);

  // The digest of everything so far, followed by `parts`.
  template <typename... Parts>
  Digest operator()(const Parts&... parts) const {
    Sha256 hash = *this;
    (hash.Add(parts), ...);
    return hash.Finish();
  }

 private:
  friend class HashQueue;

  Digest Finish();

  SHA256_CTX context_;
};

// Hashes many messages under one tag, those of up to 55 bytes together in vector lanes. The digests
// are all in place after Flush. The messages' lengths are not kept secret.
class HashQueue {
 public:
  // `tagged` comes straight from Sha256::Tagged, and `count` is the number of messages to expect.
  HashQueue(const Sha256& tagged, size_t count);
  HashQueue(const HashQueue&) = delete;
  HashQueue& operator=(const HashQueue&) = delete;

  template <typename... Parts>
  [[gnu::always_inline]] void Add(uint8_t* digest, const Parts&... parts) {
    const size_t size = (ByteView(parts).size() + ...);
    if (size > kLongestQueued || memory_.empty()) {
      std::memcpy(digest, tagged_(parts...).data(), sizeof(Digest));
      return;
    }
    uint8_t* const block = &memory_[64 * queued_];
    std::memset(block, 0, 64);
    uint8_t* end = block;
    ((end = Put(parts, end)), ...);
    *end = 0x80;
    const size_t length = 8 * (64 + size);  // in bits, with the tag's block
    block[62] = static_cast<uint8_t>(length >> 8);
    block[63] = static_cast<uint8_t>(length);
    destinations_[queued_++] = digest;
    if (queued_ == kCapacity) Flush();
  }

  void Flush();

 private:
  static constexpr size_t kLongestQueued = 55;
  static constexpr size_t kCapacity = 64;

  static uint8_t* Put(ByteView part, uint8_t* to) {
    if (!part.empty()) std::memcpy(to, part.data(), part.size());
    return to + part.size();
  }

  const Sha256& tagged_;
  SecretBytes memory_;  // the blocks, then the digests; empty if there are too few to fill lanes
  std::array<uint8_t*, kCapacity> destinations_;
  size_t queued_ = 0;
};

}  // namespace darkmatter
