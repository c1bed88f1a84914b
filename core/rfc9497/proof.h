// The batched proof of equal discrete logarithms (RFC 9497, section 2.2).
#pragma once

#include <cstddef>
#include <string>

#include "core/base/bytes.h"
#include "core/base/status.h"
#include "core/rfc9497/group.h"
#include "core/rfc9497/mode.h"

namespace darkmatter::rfc9497 {

// The claim that one scalar k takes the generator to `key` (B), and each blinded element to its
// evaluated one. Mode 2 evaluates with 1/k, so there the claim runs from evaluated to blinded.
// All elements are already known to be valid, and the lists are equally long.
struct Statement {
  Mode mode;
  ByteView key;
  ByteView blinded;
  ByteView evaluated;
};

// BadInput unless one proof can cover this many elements: from 1 to 65,536.
Status ValidateProofBatch(size_t count);

// kProofSize bytes. The nonce (r) is fresh and secret: using one twice gives k away.
StatusOr<std::string> GenerateProof(const Statement& statement, const Scalar& k,
                                    const Scalar& nonce);

// BadInput unless the proof is two canonical scalars, and Denied unless it holds.
Status VerifyProof(const Statement& statement, ByteView proof);

}  // namespace darkmatter::rfc9497
