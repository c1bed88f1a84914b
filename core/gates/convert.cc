#include "core/gates/convert.h"

namespace darkmatter {

// Where ŵ is 0 the share is r. Where it is 1 the share is 2·r = -r, and at the leader 1 - r.
Trits Convert2To3(Role role, const Bits& masked, Trits mask_share) {
  DM_CHECK(masked.rows() == mask_share.rows() && masked.width() == mask_share.width());
  const std::span<const uint64_t> opened = masked.words();
  const std::span<uint64_t> ones = mask_share.ones.words();
  const std::span<uint64_t> twos = mask_share.twos.words();
  if (role == Role::kLeader) {
    for (size_t i = 0; i < opened.size(); ++i) ones[i] ^= opened[i] & ~twos[i];
  } else {
    for (size_t i = 0; i < opened.size(); ++i) {
      const uint64_t negated = opened[i] & (ones[i] | twos[i]);
      ones[i] ^= negated;
      twos[i] ^= negated;
    }
  }
  return mask_share;
}

}  // namespace darkmatter
