// Expands a seed, to the same values on every CPU (docs/protocol.md, "Seeds").
//
// A seed has many independent streams. Stream s is the key stream of AES-256-CTR under the seed,
// from the counter block u64(s) ‖ u64(0). Asking for fewer rows gives a prefix of the same rows.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/algebra/trits.h"
#include "core/base/secret.h"

namespace darkmatter {

// The stream's bytes from `offset`, which is a multiple of 16.
void Expand(const Seed& seed, uint64_t stream, size_t offset, MutableBytes out);

// Each row takes whole 64-bit words.
Bits ExpandBits(const Seed& seed, uint64_t stream, size_t rows, size_t width);

// Exactly uniform. The stream is read as pairs of 64-bit words (ones, twos), and a position where
// both are set is skipped. Each row takes a multiple of 64 trits.
Trits ExpandTrits(const Seed& seed, uint64_t stream, size_t rows, size_t width);

}  // namespace darkmatter
