// HMAC-SHA-512 (RFC 2104) under one key, for many messages. A short one takes two compressions, on
// OpenSSL's vector code, and no allocation.
#pragma once

#include <openssl/sha.h>

#include <initializer_list>

#include "core/base/bytes.h"
#include "core/base/secret.h"

namespace darkmatter {

// Immutable. What it keeps of the key is in guarded memory.
class HmacSha512 {
 public:
  explicit HmacSha512(const Seed& key);

  // Of the parts, joined.
  Secret<64> operator()(std::initializer_list<ByteView> parts) const;

 private:
  // Each has absorbed the key under its pad.
  struct Hashes {
    SHA512_CTX inner, outer;
  };

  Guarded<Hashes> keyed_;
};

}  // namespace darkmatter
