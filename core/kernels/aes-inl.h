// AES on the CPU's own instructions, as many blocks to a vector as fit. OpenSSL 3.0 does not use
// VAES, and takes longer to set a key than this takes to mask a whole evaluation.

using DBytes = hn::Repartition<uint8_t, D>;
using VBytes = hn::Vec<DBytes>;
constexpr DBytes kDBytes;

template <size_t kRounds>  // 10 for AES-128, 14 for AES-256
struct Aes {
  static constexpr size_t kVectors = 8;  // in flight together, to hide a round's latency
  static constexpr size_t kRunBytes = kVectors * sizeof(VBytes);

  const uint8_t* round_keys;

  template <size_t kCount>
  HWY_INLINE void Encrypt(VBytes* v) const {
    HWY_UNROLL(8) for (size_t i = 0; i < kCount; ++i) v[i] = hn::Xor(v[i], RoundKey(0));
    HWY_UNROLL(13) for (size_t round = 1; round < kRounds; ++round) {
      const VBytes key = RoundKey(round);
      HWY_UNROLL(8) for (size_t i = 0; i < kCount; ++i) v[i] = hn::AESRound(v[i], key);
    }
    const VBytes key = RoundKey(kRounds);
    HWY_UNROLL(8) for (size_t i = 0; i < kCount; ++i) v[i] = hn::AESLastRound(v[i], key);
  }

  HWY_INLINE VBytes RoundKey(size_t round) const {
    return hn::LoadDup128(kDBytes, round_keys + 16 * round);
  }
};

// The 15 round keys of AES-256.
class KeySchedule {
 public:
  HWY_INLINE explicit KeySchedule(const uint8_t* key) {
    const hn::Full128<uint8_t> d;
    const hn::Full128<uint32_t> d32;
    // Each copies a key's last word to all four columns, where ShiftRows has no effect.
    const auto rotated = hn::BitCast(d, hn::Set(d32, 0x0c0f0e0d));
    const auto unrotated = hn::BitCast(d, hn::Set(d32, 0x0f0e0d0c));
    auto sums = hn::LoadU(d, key);
    auto last = hn::LoadU(d, key + 16);
    hn::Store(sums, d, round_keys_);
    hn::Store(last, d, round_keys_ + 16);
    HWY_UNROLL(13) for (size_t round = 2; round <= kRounds; ++round) {
      const bool rotate = round % 2 == 0;
      const uint32_t constant = rotate ? 1U << (round / 2 - 1) : 0;
      const auto substituted =
          hn::AESLastRound(hn::TableLookupBytes(last, rotate ? rotated : unrotated),
                           hn::BitCast(d, hn::Set(d32, constant)));
      sums = hn::Xor(sums, hn::ShiftLeftBytes<4>(d, sums));
      sums = hn::Xor(sums, hn::ShiftLeftBytes<8>(d, sums));
      const auto next = hn::Xor(sums, substituted);
      hn::Store(next, d, round_keys_ + 16 * round);
      sums = last;
      last = next;
    }
  }
  KeySchedule(const KeySchedule&) = delete;
  KeySchedule& operator=(const KeySchedule&) = delete;
  ~KeySchedule() { Wipe(round_keys_, sizeof round_keys_); }

  HWY_INLINE Aes<14> cipher() const { return {round_keys_}; }

 private:
  static constexpr size_t kRounds = 14;

  alignas(16) uint8_t round_keys_[16 * (kRounds + 1)];
};

// Writes `size` bytes of the encryption of what `source.Next(bytes wanted)` gives.
template <typename Cipher, typename Source>
HWY_INLINE void EncryptAll(const Cipher& aes, Source source, uint8_t* out, size_t size) {
  for (; size >= Cipher::kRunBytes; size -= Cipher::kRunBytes) {
    VBytes v[Cipher::kVectors];
    HWY_UNROLL(8) for (VBytes& vector : v) vector = source.Next(sizeof(VBytes));
    aes.template Encrypt<Cipher::kVectors>(v);
    HWY_UNROLL(8) for (const VBytes& vector : v) {
      hn::StoreU(vector, kDBytes, out);
      out += sizeof(VBytes);
    }
  }
  while (size > 0) {
    const size_t part = std::min(size, sizeof(VBytes));
    VBytes vector = source.Next(part);
    aes.template Encrypt<1>(&vector);
    std::memcpy(out, &vector, part);
    out += part;
    size -= part;
  }
}

class CounterBlocks {
 public:
  HWY_INLINE CounterBlocks(uint64_t nonce, uint64_t first_block)
      : next_(hn::OddEven(hn::Add(hn::Set(kD, first_block), hn::ShiftRight<1>(hn::Iota(kD, 0))),
                          hn::Set(kD, nonce))) {}

  HWY_INLINE VBytes Next(size_t /*size*/) {
    alignas(16) static constexpr uint8_t kBigEndian[16] = {7,  6,  5,  4,  3,  2,  1, 0,
                                                           15, 14, 13, 12, 11, 10, 9, 8};
    const VBytes blocks = hn::BitCast(kDBytes, next_);
    next_ = hn::Add(next_, hn::OddEven(hn::Set(kD, kLanes / 2), hn::Zero(kD)));
    return hn::TableLookupBytes(blocks, hn::LoadDup128(kDBytes, kBigEndian));
  }

 private:
  V next_;
};

struct StoredBlocks {
  const uint8_t* next;

  HWY_INLINE VBytes Next(size_t size) {
    VBytes blocks = hn::Zero(kDBytes);
    std::memcpy(&blocks.raw, next, size);
    next += size;
    return blocks;
  }
};

void Aes256Ctr(const uint8_t* key, uint64_t nonce, uint64_t first_block, uint8_t* out,
               size_t size) {
  EncryptAll(KeySchedule(key).cipher(), CounterBlocks(nonce, first_block), out, size);
}

void Aes128Ecb(const uint8_t* round_keys, const uint8_t* in, size_t blocks, uint8_t* out) {
  EncryptAll(Aes<10>{round_keys}, StoredBlocks{in}, out, 16 * blocks);
}

// The S-box's affine map undone, for each value of a byte's low nibble and then of its high one.
alignas(16) constexpr std::array<uint8_t, 32> kInverseAffine = [] {
  std::array<uint8_t, 32> table{};
  for (size_t i = 0; i < table.size(); ++i) {
    const auto byte = static_cast<uint8_t>(i < 16 ? i : i << 4);
    table[i] = std::rotl(byte, 1) ^ std::rotl(byte, 3) ^ std::rotl(byte, 6) ^ (i < 16 ? 0x05 : 0);
  }
  return table;
}();

// A last round with all but the inversion undone. The look-ups are shuffles within a register.
void InvertBytes(uint8_t* bytes, size_t size) {
  alignas(16) static constexpr uint8_t kUnshiftRows[16] = {0, 13, 10, 7,  4,  1, 14, 11,
                                                           8, 5,  2,  15, 12, 9, 6,  3};
  const VBytes unshift = hn::LoadDup128(kDBytes, kUnshiftRows);
  const VBytes low = hn::LoadDup128(kDBytes, kInverseAffine.data());
  const VBytes high = hn::LoadDup128(kDBytes, &kInverseAffine[16]);
  for (size_t i = 0; i < size; i += sizeof(VBytes)) {
    const VBytes s = hn::AESLastRound(hn::TableLookupBytes(hn::LoadU(kDBytes, bytes + i), unshift),
                                      hn::Zero(kDBytes));
    hn::StoreU(hn::Xor(hn::TableLookupBytes(low, hn::And(s, hn::Set(kDBytes, 15))),
                       hn::TableLookupBytes(high, hn::ShiftRight<4>(s))),
               kDBytes, bytes + i);
  }
}
