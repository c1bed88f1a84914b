#include "core/oprf/lot.h"

#include <algorithm>

#include "core/algebra/trit_packing.h"
#include "core/oprf/function.h"
#include "core/oprf/proof.h"
#include "core/oprf/seed_streams.h"
#include "core/primitives/prg.h"

namespace darkmatter {
namespace {

size_t TagCount(const LotSpec& spec) {
  if (spec.policy == Policy::kTrusted) return 0;
  return proof::TagCount(RingOf(spec.suite).bits(), spec.evaluations());
}

size_t CorrectionsOffset(const LotSpec& spec) { return sizeof(Seed) + 8 * TagCount(spec); }

}  // namespace

Status LotSpec::Validate() const {
  if (suite == Suite::kRistretto255) return BadInput("ristretto255 uses no lots");
  if (evaluations() == 0 || evaluations() > kMaxEvaluations) {
    return BadInput("a lot of {} x {} evaluations is not from 1 to {}", key_masks,
                    evaluations_per_mask, kMaxEvaluations);
  }
  return OkStatus();
}

bool LotSpec::Fits(size_t tweaks, size_t inputs) const {
  if (tweaks == 1) return inputs > 0 && inputs <= evaluations_per_mask;
  return tweaks > 0 && tweaks <= key_masks && inputs == tweaks * evaluations_per_mask;
}

size_t LotSpec::ClientBytes() const {
  return CorrectionsOffset(*this) + PackedTritsSize(evaluations(), RingOf(suite).bits());
}

Bits KeyMasks(Suite suite, const Seed& server_seed, size_t count) {
  const Ring ring = RingOf(suite);
  return ring.ToUnits(ExpandBits(server_seed, seed_stream::kKeyMasks, count, ring.bits()));
}

Bits ProductMasks(Suite suite, const Seed& server_seed, size_t count) {
  return ExpandBits(server_seed, seed_stream::kProductMasks, count, RingOf(suite).bits());
}

Trits ServerShares(Suite suite, const Seed& server_seed, size_t count) {
  return ExpandTrits(server_seed, seed_stream::kServerShares, count, RingOf(suite).bits());
}

Bits InputMasks(Suite suite, const Seed& client_seed, size_t count) {
  return ExpandBits(client_seed, seed_stream::kInputMasks, count, RingOf(suite).bits());
}

SecretBytes Deal(const LotSpec& spec, const Seed& client_seed, const Seed& server_seed) {
  const size_t count = spec.evaluations();
  SecretBytes dealt(spec.ClientBytes());
  std::ranges::copy(client_seed, dealt.begin());
  Bits input_masks = InputMasks(spec.suite, client_seed, count);
  if (spec.policy == Policy::kChecked) {
    proof::DealTags(client_seed, server_seed, input_masks,
                    {reinterpret_cast<uint64_t*>(&dealt[sizeof(Seed)]), TagCount(spec)});
  }

  // w̃ = S·ũ + ṽ, and r_c = w̃ - r_s.
  Bits mask =
      RingOf(spec.suite)
          .Multiply(KeyMasks(spec.suite, server_seed, spec.key_masks), std::move(input_masks)) ^
      ProductMasks(spec.suite, server_seed, count);
  const Trits corrections =
      Trits::FromBits(std::move(mask)) - ServerShares(spec.suite, server_seed, count);
  PackTrits(corrections, MutableBytes(dealt).subspan(CorrectionsOffset(spec)));
  return dealt;
}

StatusOr<ClientLot> ClientLot::Parse(const LotSpec& spec, SecretBytes dealt) {
  DM_TRY(spec.Validate());
  DM_TRY(ExpectSize(dealt, spec.ClientBytes(), "lot"));
  DM_ASSIGN(Trits corrections,
            UnpackTrits(ByteView(dealt).subspan(CorrectionsOffset(spec)), spec.evaluations(),
                        RingOf(spec.suite).bits(), "lot's corrections"));
  return ClientLot(spec, std::move(dealt), std::move(corrections));
}

Seed ClientLot::seed() const {
  Seed seed;
  std::copy_n(dealt_.begin(), seed.size(), seed.begin());
  return seed;
}

std::span<const uint64_t> ClientLot::tags() const {
  return {reinterpret_cast<const uint64_t*>(&dealt_[sizeof(Seed)]), TagCount(spec_)};
}

}  // namespace darkmatter
