// What each stream of a lot's two seeds is for. These numbers are part of the wire protocol.
#pragma once

#include <cstdint>

namespace darkmatter::seed_stream {

// The server's seed.
inline constexpr uint64_t kKeyMasks = 1;      // S, per key mask
inline constexpr uint64_t kProductMasks = 2;  // ṽ, per evaluation
inline constexpr uint64_t kServerShares = 3;  // r_s, per evaluation
inline constexpr uint64_t kDelta = 4;         // Δ
inline constexpr uint64_t kVerifierTags = 5;  // Q, per committed bit

// The client's seed.
inline constexpr uint64_t kInputMasks = 6;    // ũ, per evaluation
inline constexpr uint64_t kWitnessMasks = 7;  // per evaluation
inline constexpr uint64_t kSumMask = 8;       // a

// The server's challenge.
inline constexpr uint64_t kChallenges = 9;  // χ, per constraint

}  // namespace darkmatter::seed_stream
