#include "core/primitives/prg.h"

#include <algorithm>

#include "core/algebra/workspace.h"
#include "core/kernels/kernels.h"

namespace darkmatter {

void Expand(const Seed& seed, uint64_t stream, size_t offset, MutableBytes out) {
  DM_CHECK(offset % 16 == 0);
  ActiveKernels().aes256_ctr(seed.data(), stream, offset / 16, out.data(), out.size());
}

Bits ExpandBits(const Seed& seed, uint64_t stream, size_t rows, size_t width) {
  Bits bits = Bits::Uninitialized(rows, width);
  Expand(seed, stream, 0, AsMutableBytes(bits.words()));
  bits.ClearSpareBits();
  return bits;
}

Trits ExpandTrits(const Seed& seed, uint64_t stream, size_t rows, size_t width) {
  // A pair yields 48 trits on average and 64 at most. Drawing for the average and a little more
  // nearly always suffices; a draw is capped so that it stays in the cache and within the slack.
  constexpr size_t kMostPairs = 512;
  const size_t row_words = DivideUp(width, 64);
  const size_t wanted = 64 * rows * row_words;
  const auto pairs_for = [&](size_t trits) { return std::min(kMostPairs, trits / 48 + 2); };
  const size_t slack_words = pairs_for(wanted) + 1;

  Trits trits = Trits::Uninitialized(rows + DivideUp(slack_words, row_words), width);
  uint64_t* ones = trits.ones.words().data();
  uint64_t* twos = trits.twos.words().data();
  ones[0] = twos[0] = 0;
  Workspace<uint64_t> random(2 * pairs_for(wanted));
  for (size_t filled = 0, drawn = 0; filled < wanted;) {
    const size_t pairs = pairs_for(wanted - filled);
    Expand(seed, stream, 16 * drawn, random.bytes().first(16 * pairs));
    filled = ActiveKernels().keep_trits(random.data(), pairs, filled, ones, twos);
    drawn += pairs;
  }
  trits.Truncate(rows);
  trits.ones.ClearSpareBits();
  trits.twos.ClearSpareBits();
  return trits;
}

}  // namespace darkmatter
