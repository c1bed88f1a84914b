// The inner loops, compiled once per vector level from the *-inl.h files beside this one. Only the
// rest of core calls them, through classes that check the sizes.
//
// A "row" is one evaluation's value, in little-endian 64-bit words; rows lie end to end. No kernel
// branches on, or indexes by, anything but sizes and the arguments described as public.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/bytes.h"
#include "core/kernels/level.h"
#include "core/kernels/modulus.h"

namespace darkmatter {

// X^64 + X^4 + X^3 + X + 1: the field of the proof's tags.
inline constexpr Modulus kTagField = {1, 0x1b};

// A public matrix over Z3, laid out for both ways of multiplying by it.
struct Z3Layout {
  static constexpr size_t kColumnsPerTable = 4;
  static constexpr size_t kTablesPerPass = 4;
  static constexpr size_t kColumnsPerPass = kColumnsPerTable * kTablesPerPass;

  size_t rows;
  size_t columns;

  // For a batch. The first `identity` columns (0 or `rows`) are the identity matrix. The others are
  // read four at a time, as a balanced ternary number from -40 to 40: [pass][row][table].
  size_t identity;
  const int8_t* digits;

  // For one vector. The two planes of the entries: [word][row], with rows padded to 64.
  const uint64_t* ones;
  const uint64_t* twos;
};

// A run of evaluations in the proof of core/oprf/proof.h. A tag is a prover's M or a verifier's Q.
struct ProofRows {
  static constexpr size_t kRounds = 10;
  static constexpr size_t kSboxesPerBlock = 16 * kRounds;

  Modulus modulus;
  size_t blocks;              // of AES, per evaluation
  const uint8_t* round_keys;  // public: [block][round 0 to 10][16]

  size_t rows;
  const uint64_t* masked_keys;  // per row, K̄
  const uint64_t* tags;         // per row, those of ũ and then those of the witness
  const uint64_t* challenges;   // per row, one χ per constraint
  uint64_t* zero_tags;          // out: per row, the tags of K̄·x + ũ

  size_t bits() const { return 64 * modulus.words; }
  size_t sboxes() const { return blocks * kSboxesPerBlock; }
  size_t witness_bits() const { return 128 + 8 * sboxes(); }
};

// The prover's U and V, before they are masked.
struct ProofSums {
  uint64_t constant;
  uint64_t linear;
};

// One message under AES-256-GCM.
struct GcmMessage {
  bool seal;  // or else open
  ByteView context;
  ByteView in;
  uint8_t* out;
};

struct Kernels {
  SimdLevel level;

  // out[i] = a[i]·b[i], or a[0]·b[i] if `same_a`. `out` may be `b`.
  void (*ring_multiply)(Modulus, const uint64_t* a, bool same_a, const uint64_t* b, size_t rows,
                        uint64_t* out);
  // Squares one element `times` times, in place.
  void (*ring_square)(Modulus, uint64_t* element, size_t times);
  // Applies a linear map to one element of 4 or 5 words, in place. `images` has the image of each
  // power of X, as [word][power].
  void (*ring_map)(Modulus, const uint64_t* images, uint64_t* element);

  // The matrix times each row of trits. A null `twos` is all zero.
  void (*z3_multiply)(const Z3Layout&, const uint64_t* ones, const uint64_t* twos, size_t rows,
                      uint64_t* out_ones, uint64_t* out_twos);

  // Reads pairs of random words as (ones, twos), drops the positions where both are set, and
  // appends the rest at bit `filled` of the planes. Returns the new `filled`. The word that holds
  // that bit must be zero from there up, and one word past the last may be overwritten.
  size_t (*keep_trits)(const uint64_t* random, size_t pairs, size_t filled, uint64_t* ones,
                       uint64_t* twos);

  // The key stream of AES-256-CTR, from the counter block u64(nonce) ‖ u64(first_block).
  void (*aes256_ctr)(const uint8_t* key, uint64_t nonce, uint64_t first_block, uint8_t* out,
                     size_t size);
  // Under a key that is already expanded to 11 blocks.
  void (*aes128_ecb)(const uint8_t* round_keys, const uint8_t* in, size_t blocks, uint8_t* out);
  // With a nonce of zeros. It writes the 16-byte tag that the message should have. Null at the
  // levels where OpenSSL's is as fast.
  void (*aes256_gcm)(const uint8_t* key, const GcmMessage&, uint8_t* tag);
  // Replaces each byte with its inverse in the AES field, and 0 with 0. `size` is a multiple of 64.
  void (*invert_bytes)(uint8_t* bytes, size_t size);

  // For each padded 64-byte block, the SHA-256 digest of compressing it into `state`. Both buffers
  // have room for `count` rounded up to 16.
  void (*sha256_finish)(const uint32_t* state, const uint8_t* blocks, size_t count,
                        uint8_t* digests);

  // tags[i] += (bit i of `bits`)·delta, for 64 * words tags.
  void (*add_delta)(const uint64_t* bits, size_t words, uint64_t delta, uint64_t* tags);
  // Σ χ·M_u·M_v and Σ χ·(u·M_v + v·M_u + M_w). `witness` has one row of bits per evaluation.
  ProofSums (*prover_sums)(const ProofRows&, const uint64_t* witness);
  // Σ χ·(Q_u·Q_v + Q_w·Δ).
  uint64_t (*verifier_sum)(const ProofRows&, uint64_t delta);
};

const Kernels& ActiveKernels();

// Null if this CPU cannot run that level.
const Kernels* KernelsFor(SimdLevel level);

}  // namespace darkmatter
