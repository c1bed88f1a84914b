// A checked client's zero-knowledge proof that each masked input is K̄·E(z) + ũ for some z.
//
// It is QuickSilver (Yang, Sarkar, Weng and Wang, CCS 2021) over GF(2^64). A committed bit b is a
// tag M at the prover and Q = M + b·Δ at the verifier. A lot commits to 64 bits that mask the
// proof and then, for each evaluation, to ũ and to one mask for each bit of the witness.
//
// A false proof passes with probability about 2^-62, provided that the challenge is drawn after the
// masked witness is fixed. The proof hides z only if a lot answers a single challenge. The classes
// of client_batch.h and server_batch.h keep both rules. docs/protocol.md has the layouts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "core/algebra/bits.h"
#include "core/oprf/function.h"

namespace darkmatter::proof {

// U ‖ V ‖ the SHA-256 of the zero tags.
inline constexpr size_t kSize = 8 + 8 + 32;

// For a ring of `bits`.
size_t WitnessBits(size_t bits);
size_t TagCount(size_t bits, size_t evaluations);

// The dealer's part: every M of a lot, given its input masks ũ.
void DealTags(const Seed& client_seed, const Seed& server_seed, const Bits& input_masks,
              std::span<uint64_t> tags);

// The first message.
Bits MaskWitness(const Seed& client_seed, const Bits& witness);

// The second message. `masked_keys` has K̄ for each row of the witness.
std::string Prove(const Function& function, const Seed& client_seed, std::span<const uint64_t> tags,
                  const Bits& witness, const Bits& masked_keys, const Seed& challenge);

// BadInput for a proof of the wrong length. Denied, with no hint of which check failed, for a false
// one; the lot must then be dropped.
Status Verify(const Function& function, const Seed& server_seed, const Bits& masked_witness,
              const Bits& masked_keys, const Seed& challenge, const Bits& masked_inputs,
              ByteView proof);

}  // namespace darkmatter::proof
