// The gate that turns a masked vector over Z2 into additive shares of the same vector over Z3.
#pragma once

#include "core/algebra/trits.h"

namespace darkmatter {

// Exactly one party adds the public constants.
enum class Role { kLeader, kFollower };

// Given the opened ŵ = w + w̃ and a share [r] of w̃ read as trits, a share of w read as trits:
// ŵ + [r] + ŵ⊙[r], where the first term is the leader's alone.
Trits Convert2To3(Role role, const Bits& masked, Trits mask_share);

}  // namespace darkmatter
