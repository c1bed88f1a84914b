// The steps of the dm schemes' circuit that work on lanes.

void AddColumns(const Bits& columns, const Lanes* vectors, size_t count, Lanes* out) {
  const size_t words = columns.row_words();
  std::array<V, 256> chosen;
  DM_CHECK(columns.rows() <= chosen.size() && columns.rows() % 4 == 0);
  for (size_t lane = 0; lane < count; lane += kLanes) {
    for (size_t j = 0; j < columns.rows(); ++j) {
      chosen[j] = hn::Zero(kD) - (Down(Load(vectors[j / 64], lane), j % 64) & hn::Set(kD, 1));
    }
    for (size_t i = 0; i < words; ++i) {
      const uint64_t* entry = columns.words().data() + i;
      std::array<V, 4> sums = {hn::Zero(kD), hn::Zero(kD), hn::Zero(kD), hn::Zero(kD)};
      for (size_t j = 0; j < columns.rows();) {
        for (V& sum : sums) {
          sum = sum ^ (chosen[j] & hn::Set(kD, entry[j * words]));
          ++j;
        }
      }
      Store(sums[0] ^ sums[1] ^ sums[2] ^ sums[3], out[i], lane);
    }
  }
}

// The bits of `word` where the public `kept` is set, moved together.
HWY_INLINE uint64_t Gather(uint64_t word, uint64_t kept) {
#if HWY_TARGET == HWY_SCALAR || !HWY_ARCH_X86_64
  for (uint64_t gaps = ~kept; gaps != 0; gaps = (gaps & (gaps - 1)) >> 1) {
    word ^= (word ^ (word >> 1)) & (gaps | -gaps);
  }
  return word;
#else
  return _pext_u64(word, kept);
#endif
}

uint64_t DrawTrits(const Lanes* tape, size_t groups, LaneRange lanes, Trits& out) {
  constexpr size_t kMostWords = 48;
  DM_CHECK(groups > 0 && 3 * groups < kMostWords && lanes.first < lanes.end);
  // Safe: which positions are dropped says nothing about the trits at the others.
  std::array<Lanes, kMostWords / 3> kept;
  for (size_t group = 0; group < groups; ++group) {
    const Lanes* p = tape + 5 * group;
    for (size_t lane = lanes.first / kLanes * kLanes; lane < lanes.end; lane += kLanes) {
      const V dropped = Load(p[2], lane) & Load(p[3], lane) &
                        hn::OrAnd(Load(p[4], lane), Load(p[0], lane), Load(p[1], lane));
      Store(hn::Not(dropped), kept[group], lane);
    }
  }
  Declassify(kept.data(), groups * sizeof(Lanes));

  const size_t width = out.width();
  const size_t words = out.ones.row_words();
  uint64_t short_lanes = 0;
  for (size_t lane = lanes.first; lane < lanes.end; ++lane) {
    std::array<uint64_t, kMostWords> ones;
    std::array<uint64_t, kMostWords> twos;
    ones[0] = twos[0] = 0;
    size_t filled = 0;
    for (size_t group = 0; group < groups; ++group) {
      const uint64_t keep = kept[group][lane];
      const size_t count = hwy::PopCount(keep);
      const auto p = [&](size_t i) HWY_ATTR { return Gather(tape[5 * group + i][lane], keep); };
      const uint64_t p0 = p(0), p1 = p(1), p2 = p(2), p3 = p(3), p4 = p(4);
      const uint64_t second_row = p0 & p1;
      const uint64_t third_row = p2 & p3;
      const uint64_t two = second_row | third_row;
      const std::array<std::array<uint64_t, 2>, 3> abc = {{
          {(p0 & ~two) | (p4 & second_row), (p1 & ~two) | third_row},
          {p2 ^ (third_row & ~p0), p3 ^ (third_row & ~p1)},
          {p4 & ~two, two},
      }};
      for (const auto& [one_bits, two_bits] : abc) {
        ones[filled / 64] |= one_bits << filled % 64;
        twos[filled / 64] |= two_bits << filled % 64;
        ones[filled / 64 + 1] = one_bits >> 1 >> (63 - filled % 64);
        twos[filled / 64 + 1] = two_bits >> 1 >> (63 - filled % 64);
        filled += count;
      }
    }
    if (filled < width) {
      short_lanes |= uint64_t{1} << lane;
      continue;
    }
    ones[words - 1] &= ~uint64_t{0} >> (-width % 64);
    twos[words - 1] &= ~uint64_t{0} >> (-width % 64);
    std::copy_n(ones.begin(), words, out.ones.row(lane).begin());
    std::copy_n(twos.begin(), words, out.twos.row(lane).begin());
  }
  return short_lanes;
}
