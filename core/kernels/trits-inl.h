// Uniform trits from uniform bits, by rejection.

// The bits of `word` where the public `dropped` is clear, moved together.
HWY_INLINE uint64_t DropBits(uint64_t word, uint64_t dropped) {
#if HWY_TARGET == HWY_SCALAR || !HWY_ARCH_X86_64
  for (; dropped != 0; dropped = (dropped & (dropped - 1)) >> 1) {
    const uint64_t below = (dropped & -dropped) - 1;
    word = (word & below) | ((word >> 1) & ~below);
  }
  return word;
#else
  return _pext_u64(word, ~dropped);
#endif
}

// Appends to a plane, whose last word it holds in a register.
struct PlaneEnd {
  uint64_t* plane;
  uint64_t last;

  // `moves_on` is all ones if the bits fill the last word, and otherwise zero.
  HWY_INLINE void Append(uint64_t bits, size_t position, uint64_t moves_on) {
    last |= bits << position % 64;
    plane[position / 64] = last;
    last = (last & ~moves_on) | bits >> 1 >> (63 - position % 64);
  }
};

size_t KeepTrits(const uint64_t* random, size_t pairs, size_t filled, uint64_t* ones,
                 uint64_t* twos) {
  constexpr size_t kRun = 64;
  PlaneEnd ones_end = {ones, ones[filled / 64]};
  PlaneEnd twos_end = {twos, twos[filled / 64]};
  for (size_t first = 0; first < pairs; first += kRun, random += 2 * kRun) {
    const size_t count = std::min(kRun, pairs - first);
    uint64_t dropped[kRun];
    for (size_t i = 0; i < count; ++i) dropped[i] = random[2 * i] & random[2 * i + 1];
    // Safe: which positions were dropped says nothing about the trits that were kept.
    Declassify(dropped, count * sizeof(uint64_t));
    for (size_t i = 0; i < count; ++i) {
      const uint64_t gaps = dropped[i];
      const size_t kept = hwy::PopCount(~gaps);
      const uint64_t moves_on = -((filled % 64 + kept) / 64);
      ones_end.Append(DropBits(random[2 * i], gaps), filled, moves_on);
      twos_end.Append(DropBits(random[2 * i + 1], gaps), filled, moves_on);
      filled += kept;
    }
  }
  ones[filled / 64] = ones_end.last;
  twos[filled / 64] = twos_end.last;
  return filled;
}
