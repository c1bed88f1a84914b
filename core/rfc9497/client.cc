#include "core/rfc9497/client.h"

#include <algorithm>
#include <utility>

#include "core/rfc9497/hashes.h"
#include "core/rfc9497/proof.h"

namespace darkmatter::rfc9497 {
namespace {

StatusOr<Element> ProofKey(Mode mode, ByteView public_key, ByteView info) {
  if (!IsValidElement(public_key)) {
    return BadInput("mode {} needs the server's public key, a valid ristretto255 element",
                    Name(mode));
  }
  if (mode == Mode::kVoprf) {
    Element key;
    std::ranges::copy(public_key, key.begin());
    return key;
  }
  if (const auto tweak = MultiplyGenerator(HashInfo(info))) {
    if (const auto tweaked_key = Add(*tweak, public_key)) return *tweaked_key;
  }
  return BadInput("this info cancels the server's public key");
}

}  // namespace

StatusOr<BlindedBatch> BlindedBatch::Blind(Mode mode, std::span<const ByteView> inputs,
                                           ByteView info, ByteView public_key) {
  return BlindWith(RandomScalars(inputs.size()), mode, inputs, info, public_key);
}

StatusOr<BlindedBatch> BlindedBatch::BlindWith(std::vector<Scalar> blinds, Mode mode,
                                               std::span<const ByteView> inputs, ByteView info,
                                               ByteView public_key) {
  DM_TRY(ValidateInfo(mode, info));
  BlindedBatch batch;
  if (mode != Mode::kOprf) {
    DM_TRY(ValidateProofBatch(inputs.size()));
    DM_ASSIGN(batch.proof_key_, ProofKey(mode, public_key, info));
  }
  batch.mode_ = mode;
  batch.inputs_ = inputs;
  batch.info_ = info.ToString();
  batch.blinds_ = std::move(blinds);
  batch.elements_.reserve(inputs.size() * kElementSize);
  for (size_t i = 0; i < inputs.size(); ++i) {
    DM_ASSIGN(const Element blinded, HashAndMultiply(mode, batch.blinds_[i], inputs[i]));
    batch.elements_ += ByteView(blinded).chars();
  }
  // Safe: under a fresh blind an element is uniform, whatever its input.
  Declassify(batch.elements_.data(), batch.elements_.size());
  return batch;
}

StatusOr<SecretBytes> BlindedBatch::Finalize(ByteView evaluated_elements, ByteView proof) && {
  std::vector<Scalar> unblinders = std::move(blinds_);
  DM_CHECK(unblinders.size() == inputs_.size());
  if (evaluated_elements.size() != elements_.size()) {
    return BadInput("the answer has {} bytes of elements, not {}", evaluated_elements.size(),
                    elements_.size());
  }
  if (mode_ == Mode::kOprf && !proof.empty()) return BadInput("mode oprf has no proof");

  // Unblinding comes first because it validates the elements, which the proof takes for granted.
  InvertScalars(unblinders);
  SecretBytes outputs;
  outputs.reserve(inputs_.size() * kOutputSize);
  for (size_t i = 0; i < inputs_.size(); ++i) {
    DM_ASSIGN(const Element unblinded, MultiplyAt(unblinders[i], evaluated_elements, i));
    Append(outputs, HashOutput(mode_, inputs_[i], info_, unblinded));
  }
  if (mode_ != Mode::kOprf) {
    DM_TRY(VerifyProof({mode_, proof_key_, elements_, evaluated_elements}, proof));
  }
  return outputs;
}

}  // namespace darkmatter::rfc9497
