// AES-256-GCM with a nonce of 12 zero bytes. A key must therefore seal ONE message only.
#pragma once

#include <cstddef>

#include "core/base/bytes.h"
#include "core/base/secret.h"

namespace darkmatter {

inline constexpr size_t kGcmTagSize = 16;

// Fills `sealed`, which is kGcmTagSize longer than the plaintext, with ciphertext ‖ tag. A
// plaintext and its context have less than 2 GiB each.
void GcmSeal(const Seed& key, ByteView context, ByteView plaintext, MutableBytes sealed);

// The reverse. If the tag is wrong, this gives false and a plaintext of zeros.
[[nodiscard]] bool GcmOpen(const Seed& key, ByteView context, ByteView sealed,
                           MutableBytes plaintext);

}  // namespace darkmatter
