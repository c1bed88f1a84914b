// The client's side of RFC 9497, ristretto255-SHA512.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/secret.h"
#include "core/base/status.h"
#include "core/rfc9497/group.h"
#include "core/rfc9497/mode.h"

namespace darkmatter::rfc9497 {

// Inputs on their way to the server, each under a fresh blind. Finalizing consumes the blinds.
class BlindedBatch {
 public:
  // The inputs, both the span and their bytes, must outlive the batch. Modes 1 and 2 take from 1
  // to 65,536 of them, and need the server's public key, which mode 0 ignores.
  //
  // BadInput for an input or info over 65,535 bytes, info outside mode 2, or a bad public key.
  static StatusOr<BlindedBatch> Blind(Mode mode, std::span<const ByteView> inputs,
                                      ByteView info = {}, ByteView public_key = {});

  BlindedBatch(BlindedBatch&&) = default;
  BlindedBatch& operator=(BlindedBatch&&) = default;

  // What to send: one element for each input.
  const std::string& elements() const { return elements_; }

  // kOutputSize bytes for each input. In mode 0 the proof is empty.
  //
  // BadInput for a wrong length, the identity, or a non-canonical element or scalar. Denied if the
  // proof does not hold.
  StatusOr<SecretBytes> Finalize(ByteView evaluated_elements, ByteView proof) &&;

 private:
  friend struct KnownAnswerPeer;  // Replays the RFC's messages, whose blinds are given.

  BlindedBatch() = default;

  static StatusOr<BlindedBatch> BlindWith(std::vector<Scalar> blinds, Mode mode,
                                          std::span<const ByteView> inputs, ByteView info,
                                          ByteView public_key);

  Mode mode_ = Mode::kOprf;
  std::span<const ByteView> inputs_;
  std::string info_;
  Element proof_key_;  // The public key; in mode 2, tweaked by the info.
  std::vector<Scalar> blinds_;
  std::string elements_;
};

}  // namespace darkmatter::rfc9497
