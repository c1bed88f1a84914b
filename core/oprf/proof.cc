#include "core/oprf/proof.h"

#include <algorithm>
#include <cstring>

#include "core/kernels/kernels.h"
#include "core/oprf/seed_streams.h"
#include "core/primitives/prg.h"

namespace darkmatter::proof {
namespace {

constexpr size_t kSumMaskTags = 64;

// Evaluations are taken this many at a time, which fills the widest vectors and stays in the cache.
constexpr size_t kRun = 8;

size_t TagsPerEvaluation(size_t bits) { return bits + WitnessBits(bits); }

uint64_t Delta(const Seed& server_seed) {
  return ExpandBits(server_seed, seed_stream::kDelta, 1, 64).words()[0];
}

void ExpandVerifierTags(const Seed& server_seed, size_t first, std::span<uint64_t> tags) {
  Expand(server_seed, seed_stream::kVerifierTags, 8 * first, AsMutableBytes(tags));
}

// Turns the tags Q of `bits` into M or back, and moves a commitment by `bits`.
void AddDelta(std::span<const uint64_t> bits, uint64_t delta, uint64_t* tags) {
  ActiveKernels().add_delta(bits.data(), bits.size(), delta, tags);
}

uint64_t Multiply(uint64_t a, uint64_t b) {
  ActiveKernels().ring_multiply(kTagField, &a, true, &b, 1, &b);
  return b;
}

// The tag of the element a, from those of its bits: Σ tag_i·X^i.
uint64_t SumMaskTag(std::span<const uint64_t> tags) {
  uint64_t sum = 0;
  for (size_t i = 0; i < kSumMaskTags; ++i) sum ^= Multiply(tags[i], uint64_t{1} << i);
  return sum;
}

// What prover and verifier both do with each run of evaluations.
class Runs {
 public:
  Runs(const Function& function, const Bits& masked_keys, const Seed& challenge)
      : masked_keys_(masked_keys),
        challenge_(challenge),
        rows_{function.ring().modulus(), function.expander().blocks(),
              function.expander().round_keys()},
        challenges_(std::min(kRun, masked_keys.rows()) * 2 * rows_.sboxes()),
        zero_tags_(std::min(kRun, masked_keys.rows()) * rows_.bits()) {}

  // The kernel's arguments for the run from evaluation `first`, whose tags are at `tags`.
  const ProofRows& Begin(size_t first, const uint64_t* tags) {
    rows_.rows = std::min(kRun, masked_keys_.rows() - first);
    const size_t row_bytes = 8 * 2 * rows_.sboxes();
    Expand(challenge_, seed_stream::kChallenges, first * row_bytes,
           AsMutableBytes(challenges_).first(rows_.rows * row_bytes));
    rows_.masked_keys = masked_keys_.row(first).data();
    rows_.tags = tags;
    rows_.challenges = challenges_.data();
    rows_.zero_tags = zero_tags_.data();
    return rows_;
  }

  void HashZeroTags() { hash_.Add(AsBytes(zero_tags_).first(8 * rows_.rows * rows_.bits())); }

  SecretBytes Proof(const ProofSums& sums) const {
    SecretBytes proof;
    proof.reserve(kSize);
    Append(proof, AsBytes(std::array{sums.constant, sums.linear}));
    Append(proof, hash_());
    return proof;
  }

 private:
  const Bits& masked_keys_;
  const Seed& challenge_;
  ProofRows rows_;
  SecretVector<uint64_t> challenges_;
  SecretVector<uint64_t> zero_tags_;
  Sha256 hash_;
};

}  // namespace

size_t WitnessBits(size_t bits) { return ProofRows{.blocks = DivideUp(bits, 128)}.witness_bits(); }

size_t TagCount(size_t bits, size_t evaluations) {
  return kSumMaskTags + evaluations * TagsPerEvaluation(bits);
}

void DealTags(const Seed& client_seed, const Seed& server_seed, const Bits& input_masks,
              std::span<uint64_t> tags) {
  const size_t bits = input_masks.width();
  const size_t rows = input_masks.rows();
  DM_CHECK(tags.size() == TagCount(bits, rows));
  const uint64_t delta = Delta(server_seed);
  const Bits witness_masks =
      ExpandBits(client_seed, seed_stream::kWitnessMasks, rows, WitnessBits(bits));

  ExpandVerifierTags(server_seed, 0, tags.first(kSumMaskTags));
  AddDelta(ExpandBits(client_seed, seed_stream::kSumMask, 1, 64).words(), delta, tags.data());
  for (size_t row = 0; row < rows; ++row) {
    const size_t first = TagCount(bits, row);
    ExpandVerifierTags(server_seed, first, tags.subspan(first, TagsPerEvaluation(bits)));
    AddDelta(input_masks.row(row), delta, &tags[first]);
    AddDelta(witness_masks.row(row), delta, &tags[first + bits]);
  }
}

Bits MaskWitness(const Seed& client_seed, const Bits& witness) {
  return ExpandBits(client_seed, seed_stream::kWitnessMasks, witness.rows(), witness.width()) ^
         witness;
}

std::string Prove(const Function& function, const Seed& client_seed, std::span<const uint64_t> tags,
                  const Bits& witness, const Bits& masked_keys, const Seed& challenge) {
  const size_t bits = function.ring().bits();
  DM_CHECK(masked_keys.rows() == witness.rows() && tags.size() >= TagCount(bits, witness.rows()));
  ProofSums sums = {SumMaskTag(tags),
                    ExpandBits(client_seed, seed_stream::kSumMask, 1, 64).words()[0]};
  Runs runs(function, masked_keys, challenge);
  for (size_t first = 0; first < witness.rows(); first += kRun) {
    const ProofRows& rows = runs.Begin(first, &tags[TagCount(bits, first)]);
    const ProofSums part = ActiveKernels().prover_sums(rows, witness.row(first).data());
    sums.constant ^= part.constant;
    sums.linear ^= part.linear;
    runs.HashZeroTags();
  }
  return ByteView(runs.Proof(sums)).ToString();
}

Status Verify(const Function& function, const Seed& server_seed, const Bits& masked_witness,
              const Bits& masked_keys, const Seed& challenge, const Bits& masked_inputs,
              ByteView proof) {
  DM_TRY(ExpectSize(proof, kSize, "proof"));
  const size_t bits = function.ring().bits();
  const size_t count = masked_inputs.rows();
  const size_t stride = TagsPerEvaluation(bits);
  DM_CHECK(masked_keys.rows() == count && masked_witness.rows() == count);
  const uint64_t delta = Delta(server_seed);

  SecretVector<uint64_t> tags(std::max(kSumMaskTags, std::min(kRun, count) * stride));
  ExpandVerifierTags(server_seed, 0, std::span(tags).first(kSumMaskTags));
  uint64_t sum = SumMaskTag(tags);
  Runs runs(function, masked_keys, challenge);
  for (size_t first = 0; first < count; first += kRun) {
    const ProofRows& rows = runs.Begin(first, tags.data());
    ExpandVerifierTags(server_seed, TagCount(bits, first),
                       std::span(tags).first(rows.rows * stride));
    for (size_t i = 0; i < rows.rows; ++i) {
      // Adding û to ũ makes the zero tags those of û + K̄·x + ũ.
      AddDelta(masked_inputs.row(first + i), delta, &tags[i * stride]);
      AddDelta(masked_witness.row(first + i), delta, &tags[i * stride + bits]);
    }
    sum ^= ActiveKernels().verifier_sum(rows, delta);
    runs.HashZeroTags();
  }

  // The only U that goes with the prover's V, and the only hash.
  uint64_t linear = 0;
  std::memcpy(&linear, &proof[8], sizeof linear);
  if (!SecretsEqual(runs.Proof({sum ^ Multiply(linear, delta), linear}), proof)) {
    return Denied("the client's proof is false");
  }
  return OkStatus();
}

}  // namespace darkmatter::proof
