// Vectors of 64-bit lanes, one evaluation to a lane, and the ways between them and rows.

namespace hn = hwy::HWY_NAMESPACE;

using D = hn::ScalableTag<uint64_t>;
using V = hn::Vec<D>;
constexpr D kD;
constexpr size_t kLanes = hn::MaxLanes(kD);

// Working memory for vectors, uninitialised at first and wiped at the end.
class Scratch {
 public:
  explicit Scratch(size_t vectors) : words_((vectors + 1) * kLanes) {}

  V* data() {
    void* start = words_.data();
    size_t space = words_.size() * sizeof(uint64_t);
    return static_cast<V*>(std::align(sizeof(V), space - sizeof(V), start, space));
  }

 private:
  SecretVector<uint64_t> words_;
};

// Where each lane's row begins, for rows of `stride` words. Lanes past `rows` repeat the last row.
HWY_INLINE auto RowOffsets(size_t stride, size_t rows = kLanes) {
  int64_t offsets[kLanes];
  for (size_t lane = 0; lane < kLanes; ++lane) {
    offsets[lane] = static_cast<int64_t>(std::min(lane, rows - 1) * stride);
  }
  return hn::LoadU(hn::RebindToSigned<D>(), offsets);
}

// Puts word j of kLanes consecutive rows in columns[j * step].
HWY_INLINE void LoadColumns(const uint64_t* rows, size_t words, V* columns, size_t step = 1) {
  if (words == 4) {
    hn::LoadInterleaved4(kD, rows, columns[0], columns[step], columns[2 * step], columns[3 * step]);
    return;
  }
  const auto offsets = RowOffsets(words);
  for (size_t j = 0; j < words; ++j) columns[j * step] = hn::GatherIndex(kD, rows + j, offsets);
}

HWY_INLINE void StoreColumns(const V* columns, size_t words, uint64_t* rows, size_t step = 1) {
  if (words == 2) {
    hn::StoreInterleaved2(columns[0], columns[step], kD, rows);
  } else if (words == 4) {
    hn::StoreInterleaved4(columns[0], columns[step], columns[2 * step], columns[3 * step], kD,
                          rows);
  } else {
    const auto offsets = RowOffsets(words);
    for (size_t j = 0; j < words; ++j) hn::ScatterIndex(columns[j * step], kD, rows + j, offsets);
  }
}

// Of every 2 * kShift bits, exchanges the upper half in `a` with the lower half in `b`.
template <int kShift>
HWY_INLINE void ExchangeBits(V& a, V& b) {
  constexpr uint64_t kLowerHalves = ~uint64_t{0} / ((uint64_t{1} << kShift) + 1);
  const V difference = hn::And(hn::Xor(hn::ShiftRight<kShift>(a), b), hn::Set(kD, kLowerHalves));
  a = hn::Xor(a, hn::ShiftLeft<kShift>(difference));
  b = hn::Xor(b, difference);
}

// Three of the six stages of a transposition, on eight vectors that stay in registers.
template <int kStep>
HWY_INLINE void ExchangeEight(V* vectors) {
  V v[8];
  HWY_UNROLL(8) for (size_t i = 0; i < 8; ++i) v[i] = vectors[i * kStep];
  HWY_UNROLL(4) for (size_t i = 0; i < 4; ++i) ExchangeBits<4 * kStep>(v[i], v[i + 4]);
  HWY_UNROLL(4)
  for (size_t i = 0; i < 4; ++i) ExchangeBits<2 * kStep>(v[i + (i & 2)], v[i + (i & 2) + 2]);
  HWY_UNROLL(4) for (size_t i = 0; i < 4; ++i) ExchangeBits<kStep>(v[2 * i], v[2 * i + 1]);
  HWY_UNROLL(8) for (size_t i = 0; i < 8; ++i) vectors[i * kStep] = v[i];
}

// Transposes the 64 x 64 bit matrix in each lane, for each of `count` runs of 64 vectors.
void Transpose(V* vectors, size_t count) {
  for (V* run = vectors; run < vectors + 64 * count; run += 64) {
    for (size_t i = 0; i < 8; ++i) ExchangeEight<8>(run + i);
    for (size_t i = 0; i < 8; ++i) ExchangeEight<1>(run + 8 * i);
  }
}
