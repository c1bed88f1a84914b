// Uniform trits from uniform bits, by rejection.

// The bits of `word` where the public `dropped` is clear, moved together.
HWY_INLINE uint64_t DropBits(uint64_t word, uint64_t dropped) {
#if HWY_TARGET == HWY_SCALAR
  for (; dropped != 0; dropped = (dropped & (dropped - 1)) >> 1) {
    const uint64_t below = (dropped & -dropped) - 1;
    word = (word & below) | ((word >> 1) & ~below);
  }
  return word;
#else
  return _pext_u64(word, ~dropped);
#endif
}

// Writes `bits` at bit `position`, and zeros after them.
HWY_INLINE void AppendBits(uint64_t bits, size_t position, uint64_t* plane) {
  plane[position / 64] |= bits << position % 64;
  plane[position / 64 + 1] = bits >> 1 >> (63 - position % 64);
}

size_t KeepTrits(const uint64_t* random, size_t pairs, size_t filled, uint64_t* ones,
                 uint64_t* twos) {
  constexpr size_t kRun = 64;
  for (size_t first = 0; first < pairs; first += kRun, random += 2 * kRun) {
    const size_t count = std::min(kRun, pairs - first);
    uint64_t dropped[kRun];
    for (size_t i = 0; i < count; ++i) dropped[i] = random[2 * i] & random[2 * i + 1];
    // Safe: which positions were dropped says nothing about the trits that were kept.
    Declassify(dropped, count * sizeof(uint64_t));
    for (size_t i = 0; i < count; ++i) {
      AppendBits(DropBits(random[2 * i], dropped[i]), filled, ones);
      AppendBits(DropBits(random[2 * i + 1], dropped[i]), filled, twos);
      filled += hwy::PopCount(~dropped[i]);
    }
  }
  return filled;
}
