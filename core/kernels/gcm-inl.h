// AES-256-GCM (NIST SP 800-38D) with a nonce of zeros, four blocks to a vector. A checked
// evaluation brings 24 kB from the dealer, and OpenSSL 3.0 seals them a block at a time.
//
// GHASH is computed as POLYVAL of the reversed blocks, under the key X·H (RFC 8452, appendix A).

HWY_INLINE V ReverseBlocks(VBytes blocks) {
  alignas(16) static constexpr uint8_t kOrder[16] = {15, 14, 13, 12, 11, 10, 9, 8,
                                                     7,  6,  5,  4,  3,  2,  1, 0};
  return hn::BitCast(kD, hn::TableLookupBytes(blocks, hn::LoadDup128(kDBytes, kOrder)));
}

// The high word of POLYVAL's modulus X^128 + X^127 + X^126 + X^121 + 1, less the leading term.
constexpr uint64_t kPolyvalModulus = 0xc200000000000000;

// Σ a·b·X^-128 in each block, by Karatsuba's method and with one reduction.
class PolyvalSum {
 public:
  HWY_INLINE PolyvalSum() : low_(hn::Zero(kD)), middle_(low_), high_(low_) {}

  HWY_INLINE void Include(V a, V b) {
    low_ = hn::Xor(low_, hn::CLMulLower(a, b));
    high_ = hn::Xor(high_, hn::CLMulUpper(a, b));
    middle_ = hn::Xor(middle_, hn::CLMulLower(SumOfHalves(a), SumOfHalves(b)));
  }

  HWY_INLINE V Total() const {
    return hn::Xor(high_, DivideByX64(hn::Xor(hn::Xor3(middle_, low_, high_), DivideByX64(low_))));
  }

 private:
  static HWY_INLINE V SumOfHalves(V v) { return hn::Xor(v, hn::Shuffle01(v)); }
  static HWY_INLINE V DivideByX64(V v) {
    return hn::Xor(hn::Shuffle01(v), hn::CLMulLower(v, hn::Set(kD, kPolyvalModulus)));
  }

  V low_, middle_, high_;
};

class Ghash {
 public:
  // Every block of `key` is H.
  HWY_INLINE explicit Ghash(VBytes key) : sum_(hn::Zero(kD)) {
    const V h = ReverseBlocks(key);
    const V overflow = SpreadTopBit(hn::InterleaveUpper(kD, h, h));
    const V doubled = hn::Or(hn::ShiftLeft<1>(h), hn::ShiftLeftLanes<1>(kD, hn::ShiftRight<63>(h)));
    key_ = XorAnd(doubled, overflow, hn::OddEven(hn::Set(kD, kPolyvalModulus), hn::Set(kD, 1)));

    V power = key_;
    V& last = powers_[kVectors - 1] = power;
    for (size_t block = kBlocks - 1; block > 0; --block) {
      power = Product(power, key_);
      last = hn::IfThenElse(hn::FirstN(kD, 2 * block), power, last);
    }
    for (size_t i = kVectors - 1; i > 0; --i) powers_[i - 1] = Product(powers_[i], power);
  }

  HWY_INLINE ~Ghash() { Wipe(this, sizeof *this); }

  // Pads with zeros to a whole block.
  HWY_INLINE void Add(const uint8_t* bytes, size_t size) {
    for (; size >= sizeof powers_; size -= sizeof powers_, bytes += sizeof powers_) {
      PolyvalSum run;
      HWY_UNROLL(16) for (size_t i = kVectors; i-- > 0;) {
        const V blocks = ReverseBlocks(hn::LoadU(kDBytes, bytes + i * sizeof(V)));
        run.Include(i == 0 ? hn::Xor(blocks, sum_) : blocks, powers_[i]);
      }
      const V parts = run.Total();
      const V halves = hn::Xor(parts, hn::ConcatLowerUpper(kD, parts, parts));
      sum_ = hn::IfThenElseZero(hn::FirstN(kD, 2), hn::Xor(halves, hn::SwapAdjacentBlocks(halves)));
    }
    for (StoredBlocks rest = {bytes}; size > 0; size -= std::min<size_t>(size, 16)) {
      sum_ = Product(hn::Xor(sum_, ReverseBlocks(rest.Next(std::min<size_t>(size, 16)))), key_);
    }
  }

  // In the first block.
  HWY_INLINE V Digest() const { return ReverseBlocks(hn::BitCast(kDBytes, sum_)); }

 private:
  static constexpr size_t kBlocks = sizeof(V) / 16;
  static constexpr size_t kVectors = 16;
  static_assert(kBlocks == 4);

  static HWY_INLINE V Product(V a, V b) {
    PolyvalSum product;
    product.Include(a, b);
    return product.Total();
  }

  V key_;
  V powers_[kVectors];  // of the key, block by block from the 64th down to the first
  V sum_;               // in the first block; the others are zero
};

void Aes256Gcm(const uint8_t* key, const GcmMessage& message, uint8_t* tag) {
  // The key stream's block 0 is H, block 1 masks the tag, and the rest mask the text.
  const KeySchedule schedule(key);
  const auto aes = schedule.cipher();
  VBytes hash_key = hn::Zero(kDBytes);
  aes.Encrypt<1>(&hash_key);
  Ghash hash(hash_key);
  hash.Add(message.context.data(), message.context.size());

  constexpr size_t kRunBytes = 4096;
  alignas(sizeof(V)) Secret<kRunBytes> stream;
  for (size_t done = 0; done < message.in.size(); done += kRunBytes) {
    const size_t size = std::min(kRunBytes, message.in.size() - done);
    const uint8_t* in = &message.in[done];
    uint8_t* out = message.out + done;
    if (!message.seal) hash.Add(in, size);
    EncryptAll(aes, CounterBlocks(0, 2 + done / 16), stream.data(), size);
    size_t i = 0;
    for (; i + sizeof(V) <= size; i += sizeof(V)) {
      hn::StoreU(hn::Xor(hn::LoadU(kDBytes, in + i), hn::Load(kDBytes, &stream[i])), kDBytes,
                 out + i);
    }
    for (; i < size; ++i) out[i] = in[i] ^ stream[i];
    if (message.seal) hash.Add(out, size);
  }

  const std::string lengths =
      BigEndian(8 * message.context.size(), 8) + BigEndian(8 * message.in.size(), 8);
  hash.Add(ByteView(lengths).data(), lengths.size());
  VBytes mask = CounterBlocks(0, 1).Next(16);
  aes.Encrypt<1>(&mask);
  const V masked = hn::Xor(hash.Digest(), hn::BitCast(kD, mask));
  std::memcpy(tag, &masked, 16);
}
