// SHAKE (FIPS 202) of one input in each lane. Word x + 5y of a state is the standard's lane (x, y).

using State = std::array<V, 25>;
using Row = std::array<V, 5>;

// Algorithm 2: the t-th word on a walk from (1, 0) turns by (t + 1)(t + 2)/2.
constexpr auto kRotations = [] {
  std::array<int, 25> rotations{};
  for (int t = 0, x = 1, y = 0; t < 24; ++t) {
    rotations[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
    x = std::exchange(y, (2 * x + 3 * y) % 5);
  }
  return rotations;
}();

// Algorithms 5 and 6: bits 2^j - 1 come from the LFSR x^8 + x^6 + x^5 + x^4 + 1.
constexpr auto kRoundConstants = [] {
  std::array<uint64_t, 24> constants{};
  uint64_t lfsr = 1;
  for (uint64_t& constant : constants) {
    for (int j = 0; j < 7; ++j, lfsr = (lfsr << 1) ^ ((lfsr >> 7) * 0x171)) {
      constant |= (lfsr & 1) << ((1 << j) - 1);
    }
  }
  return constants;
}();

template <int kBits>
HWY_INLINE V Rotate(V word) {
#if HWY_TARGET == HWY_AVX2
  // It has no rotation, and few units that shift.
  if constexpr (kBits == 1) return (word + word) | hn::ShiftRight<63>(word);
  if constexpr (kBits == 8 || kBits == 56) {
    return ReorderBytes<std::rotl(uint64_t{0x0706050403020100}, kBits)>(word);
  }
#endif
  return hn::RotateRight<(64 - kBits) % 64>(word);
}

// a + (1 + b)·c
HWY_INLINE V Chi(V a, V b, V c) {
#if HWY_TARGET == HWY_AVX3_DL
  return V{_mm512_ternarylogic_epi64(a.raw, b.raw, c.raw, 0xf0 ^ (0x33 & 0xaa))};
#else
  return a ^ hn::AndNot(b, c);
#endif
}

// The word that θ, ρ and π bring to (x, y). `parity` is the sum of the rows of `in`.
template <size_t kX, size_t kY>
HWY_INLINE V Moved(const State& in, const Row& parity) {
  constexpr size_t kColumn = (kX + 3 * kY) % 5;
  return Rotate<kRotations[kColumn + 5 * kX]>(hn::Xor3(
      in[kColumn + 5 * kX], parity[(kColumn + 4) % 5], Rotate<1>(parity[(kColumn + 1) % 5])));
}

// Adds the row to the next parity while it is still in registers.
template <size_t kY>
HWY_INLINE void NextRow(const State& in, const Row& parity, V constant, State& out, Row& next) {
  const Row row = {Moved<0, kY>(in, parity), Moved<1, kY>(in, parity), Moved<2, kY>(in, parity),
                   Moved<3, kY>(in, parity), Moved<4, kY>(in, parity)};
  for (size_t x = 0; x < 5; ++x) {
    V& word = out[x + 5 * kY];
    word = Chi(row[x], row[(x + 1) % 5], row[(x + 2) % 5]);
    if (x + kY == 0) word = word ^ constant;
    next[x] = kY == 0 ? word : next[x] ^ word;
  }
}

HWY_INLINE void Round(size_t round, const State& in, State& out, Row& parity) {
  const V constant = hn::Set(kD, kRoundConstants[round]);
  Row next;
  NextRow<0>(in, parity, constant, out, next);
  NextRow<1>(in, parity, constant, out, next);
  NextRow<2>(in, parity, constant, out, next);
  NextRow<3>(in, parity, constant, out, next);
  NextRow<4>(in, parity, constant, out, next);
  for (size_t x = 0; x < 5; ++x) parity[x] = next[x];
}

HWY_NOINLINE void Permute(State& state) {
  State even;
  State odd;
  Row parity;
  HWY_UNROLL(25) for (size_t i = 0; i < 25; ++i) {
    even[i] = state[i];
    parity[i % 5] = i < 5 ? even[i] : parity[i % 5] ^ even[i];
  }
  for (size_t round = 0; round < kRoundConstants.size(); round += 2) {
    Round(round, even, odd, parity);
    Round(round + 1, odd, even, parity);
  }
  HWY_UNROLL(25) for (size_t i = 0; i < 25; ++i) state[i] = even[i];
}

// Absorbs strings that need not end at a word's end.
class Sponge {
 public:
  HWY_INLINE Sponge(State& state, size_t rate_words) : state_(state), rate_(rate_words) {
    HWY_UNROLL(25) for (V& word : state_) word = hn::Zero(kD);
  }

  HWY_INLINE void Absorb(const Piece& piece, size_t lane) {
    const size_t whole = piece.size / 8;
    for (size_t i = 0; i < whole; ++i) AbsorbBits(Load(piece.words[i], lane), 64);
    if (const size_t bits = piece.size % 8 * 8; bits != 0) {
      const V word =
          piece.words != nullptr ? Load(piece.words[whole], lane) : hn::Set(kD, piece.number);
      AbsorbBits(word & hn::Set(kD, (uint64_t{1} << bits) - 1), bits);
    }
  }

  HWY_INLINE void Squeeze(Strings out, size_t lane) {
    state_[next_] = state_[next_] ^ pending_ ^ hn::Set(kD, uint64_t{0x1f} << pending_bits_);
    state_[rate_ - 1] = state_[rate_ - 1] ^ hn::Set(kD, uint64_t{1} << 63);
    for (size_t done = 0; done < out.word_count(); done += rate_) {
      Permute(state_);
      const size_t count = HWY_MIN(rate_, out.word_count() - done);
      for (size_t i = 0; i < count; ++i) Store(state_[i], out.words[done + i], lane);
    }
  }

 private:
  HWY_INLINE void AbsorbBits(V word, size_t bits) {
    pending_ = pending_ | Up(word, pending_bits_);
    if (pending_bits_ + bits >= 64) {
      state_[next_] = state_[next_] ^ pending_;
      pending_ = Down(hn::ShiftRight<1>(word), 63 - pending_bits_);
      if (++next_ == rate_) {
        Permute(state_);
        next_ = 0;
      }
    }
    pending_bits_ = (pending_bits_ + bits) % 64;
  }

  V pending_ = hn::Zero(kD);
  State& state_;
  size_t rate_;
  size_t next_ = 0;
  size_t pending_bits_ = 0;
};

void Shake(size_t rate_words, LaneRange lanes, Piece prefix, std::span<const Piece> pieces,
           Strings out) {
  State state;
  for (size_t lane = lanes.first / kLanes * kLanes; lane < lanes.end; lane += kLanes) {
    Sponge sponge(state, rate_words);
    sponge.Absorb(prefix, lane);
    for (const Piece& piece : pieces) sponge.Absorb(piece, lane);
    sponge.Squeeze(out, lane);
  }
}
