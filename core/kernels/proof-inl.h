// The arithmetic of the proof in core/oprf/proof.h, one evaluation to a lane.
//
// The circuit is linear between S-boxes, so one walk serves all three kinds of wire. They differ in
// what the constant 1 is: 1 for the prover's bits, 0 for its tags M, and Δ for the verifier's Q.

HWY_INLINE V ToTagField(Wide wide) {
  const V product[2] = {Low(wide), High(wide)};
  V reduced;
  Reduce<1>(product, hn::Set(kD, kTagField.tail), &reduced);
  return reduced;
}

// β^0 to β^14, where β is a root of the AES polynomial in the tag field.
constexpr std::array<uint64_t, 15> kRootPowers = [] {
  constexpr uint64_t kRoot = 0x033ce8beddc8a656;
  std::array<uint64_t, 15> powers = {1};
  for (size_t i = 1; i < powers.size(); ++i) {
    for (int bit = 63; bit >= 0; --bit) {
      powers[i] = (powers[i] << 1) ^ (powers[i] >> 63) * kTagField.tail;
      powers[i] ^= (kRoot >> bit & 1) * powers[i - 1];
    }
  }
  return powers;
}();

// A byte's eight wires as one element: the byte itself for kPower = 1, and its square for 2.
template <size_t kPower>
HWY_INLINE V Lift(const V* byte) {
  Wide sum = Clmul(byte[1], hn::Set(kD, kRootPowers[kPower]));
  HWY_UNROLL(6) for (size_t i = 2; i < 8; ++i) {
    sum = Add(sum, Clmul(byte[i], hn::Set(kD, kRootPowers[kPower * i])));
  }
  return hn::Xor(byte[0], ToTagField(sum));
}

// u·v = w.
struct Constraint {
  V u, v, w;
};
constexpr size_t kConstraintVectors = 3;

// The 128 wires of an AES state, and its linear steps.
struct AesState {
  V bytes[16][8];

  // The S-box's affine map of each inverse, less its constant, and then ShiftRows.
  HWY_INLINE void Substitute(const V* inverses) {
    for (size_t j = 0; j < 16; ++j) {
      const V* b = inverses + 8 * ((j + 4 * (j % 4)) % 16);
      HWY_UNROLL(8) for (size_t i = 0; i < 8; ++i) {
        bytes[j][i] = hn::Xor3(hn::Xor3(b[i], b[(i + 4) % 8], b[(i + 5) % 8]), b[(i + 6) % 8],
                               b[(i + 7) % 8]);
      }
    }
  }

  // Each byte gains the column's sum, and X times the sum of itself and the next byte.
  HWY_INLINE void MixColumns() {
    for (size_t column = 0; column < 16; column += 4) {
      V pairs[4][8];
      for (size_t j = 0; j < 4; ++j) {
        for (size_t i = 0; i < 8; ++i) {
          pairs[j][i] = hn::Xor(bytes[column + j][i], bytes[column + (j + 1) % 4][i]);
        }
      }
      for (size_t j = 0; j < 4; ++j) {
        HWY_UNROLL(8) for (size_t i = 0; i < 8; ++i) {
          V sum = hn::Xor3(bytes[column + j][i], pairs[0][i], pairs[2][i]);
          if (i > 0) sum = hn::Xor(sum, pairs[j][i - 1]);
          if ((0x1b >> i & 1) != 0) sum = hn::Xor(sum, pairs[j][7]);
          bytes[column + j][i] = sum;
        }
      }
    }
  }

  // Adds the public bytes key[j] + constant.
  HWY_INLINE void AddKey(const uint8_t* key, uint8_t constant, V one) {
    for (size_t j = 0; j < 16; ++j) {
      for (auto set = static_cast<unsigned>(key[j] ^ constant); set != 0; set &= set - 1) {
        V& wire = bytes[j][std::countr_zero(set)];
        wire = hn::Xor(wire, one);
      }
    }
  }
};

// One kind of wire, through the whole circuit.
class Wires {
 public:
  explicit Wires(const ProofRows& proof)
      : proof_(proof),
        scratch_(proof.witness_bits() + 128 * (proof.blocks + 1) +
                 2 * proof.sboxes() * kConstraintVectors),
        witness_(scratch_.data()),
        x_(witness_ + proof.witness_bits()),
        state_(reinterpret_cast<AesState*>(x_ + 128 * proof.blocks)),
        constraints_(reinterpret_cast<Constraint*>(state_ + 1)) {}

  const Constraint& operator[](size_t i) const { return constraints_[i]; }

  // Walks the bits of `rows` witnesses.
  void WalkBits(const uint64_t* witness, size_t rows) {
    const size_t words = proof_.witness_bits() / 64;
    const auto offsets = RowOffsets(words, rows);
    for (size_t j = 0; j < words; ++j) {
      V word = hn::GatherIndex(kD, witness + j, offsets);
      for (size_t i = 0; i < 64; ++i, word = hn::ShiftRight<1>(word)) {
        witness_[64 * j + i] = hn::And(word, hn::Set(kD, 1));
      }
    }
    Walk(hn::Set(kD, 1));
  }

  // Walks the tags of `rows` evaluations from `first`, and writes their zero tags.
  void WalkTags(size_t first, size_t rows, uint64_t one) {
    const size_t bits = proof_.bits();
    const size_t stride = bits + proof_.witness_bits();
    const uint64_t* tags = proof_.tags + first * stride;
    const auto offsets = RowOffsets(stride, rows);
    for (size_t i = bits; i < stride; ++i) {
      witness_[i - bits] = hn::GatherIndex(kD, tags + i, offsets);
    }
    Walk(hn::Set(kD, one));

    if (proof_.modulus.words == 4) {
      MultiplyByMaskedKey<4>(first, rows);
    } else {
      MultiplyByMaskedKey<5>(first, rows);
    }
    const auto out_offsets = RowOffsets(bits, rows);
    for (size_t i = 0; i < bits; ++i) {
      const V sum = hn::Xor(x_[i], hn::GatherIndex(kD, tags + i, offsets));
      hn::ScatterIndex(sum, kD, proof_.zero_tags + first * bits + i, out_offsets);
    }
  }

 private:
  // From the witness to the constraints and x.
  void Walk(V one) {
    // The S-box's constant, which MixColumns leaves as it is, is added with the round key.
    constexpr uint8_t kSboxConstant = 0x63;
    const V* z = witness_;
    const V* inverses = z + 128;
    const uint8_t* key = proof_.round_keys;
    Constraint* constraint = constraints_;
    for (size_t block = 0; block < proof_.blocks; ++block, key += 16) {
      for (size_t i = 0; i < 128; ++i) state_->bytes[i / 8][i % 8] = z[i];
      state_->AddKey(key, 0, one);
      for (size_t round = 1; round <= ProofRows::kRounds; ++round, inverses += 128) {
        for (size_t j = 0; j < 16; ++j) {
          const V a = Lift<1>(state_->bytes[j]);
          const V b = Lift<1>(inverses + 8 * j);
          *constraint++ = {Lift<2>(state_->bytes[j]), b, a};  // a²·b = a
          *constraint++ = {a, Lift<2>(inverses + 8 * j), b};  // a·b² = b
        }
        state_->Substitute(inverses);
        if (round < ProofRows::kRounds) state_->MixColumns();
        state_->AddKey(key += 16, kSboxConstant, one);
      }
      for (size_t i = 0; i < 128; ++i)
        x_[128 * block + i] = hn::Xor(state_->bytes[i / 8][i % 8], z[i]);
    }
  }

  // Bit p of all of x's tags is itself an element of the ring, so this is 64 multiplications.
  template <size_t kWords>
  void MultiplyByMaskedKey(size_t first, size_t rows) {
    const auto offsets = RowOffsets(kWords, rows);
    V key[kWords];
    for (size_t j = 0; j < kWords; ++j) {
      key[j] = hn::GatherIndex(kD, proof_.masked_keys + first * kWords + j, offsets);
    }
    Transpose(x_, kWords);
    for (size_t p = 0; p < 64; ++p) {
      V element[kWords];
      for (size_t j = 0; j < kWords; ++j) element[j] = x_[64 * j + p];
      Multiply<kWords>(key, element, hn::Set(kD, proof_.modulus.tail), element);
      for (size_t j = 0; j < kWords; ++j) x_[64 * j + p] = element[j];
    }
    Transpose(x_, kWords);
  }

  const ProofRows& proof_;
  Scratch scratch_;
  V* witness_;
  V* x_;
  AesState* state_;
  Constraint* constraints_;
};

// Σ χ·term over the constraints of up to kLanes evaluations.
class WeightedSum {
 public:
  HWY_INLINE WeightedSum() : sum_(Clmul(hn::Zero(kD), hn::Zero(kD))) {}

  HWY_INLINE void Include(V challenge, V term) { sum_ = Add(sum_, Clmul(challenge, term)); }

  HWY_INLINE uint64_t Total(size_t rows) const {
    uint64_t lanes[kLanes];
    hn::StoreU(ToTagField(sum_), kD, lanes);
    uint64_t total = 0;
    for (size_t lane = 0; lane < rows; ++lane) total ^= lanes[lane];
    return total;
  }

 private:
  Wide sum_;
};

ProofSums ProverSums(const ProofRows& proof, const uint64_t* witness) {
  const size_t constraints = 2 * proof.sboxes();
  Wires bits(proof);
  Wires tags(proof);
  ProofSums sums = {0, 0};
  for (size_t first = 0; first < proof.rows; first += kLanes) {
    const size_t rows = std::min(kLanes, proof.rows - first);
    bits.WalkBits(witness + first * proof.witness_bits() / 64, rows);
    tags.WalkTags(first, rows, 0);
    const auto offsets = RowOffsets(constraints, rows);
    WeightedSum constant;
    WeightedSum linear;
    for (size_t i = 0; i < constraints; ++i) {
      const V challenge = hn::GatherIndex(kD, proof.challenges + first * constraints + i, offsets);
      const Constraint& m = tags[i];
      constant.Include(challenge, ToTagField(Clmul(m.u, m.v)));
      linear.Include(challenge,
                     hn::Xor(ToTagField(Add(Clmul(bits[i].u, m.v), Clmul(bits[i].v, m.u))), m.w));
    }
    sums.constant ^= constant.Total(rows);
    sums.linear ^= linear.Total(rows);
  }
  return sums;
}

uint64_t VerifierSum(const ProofRows& proof, uint64_t delta) {
  const size_t constraints = 2 * proof.sboxes();
  Wires tags(proof);
  uint64_t total = 0;
  for (size_t first = 0; first < proof.rows; first += kLanes) {
    const size_t rows = std::min(kLanes, proof.rows - first);
    tags.WalkTags(first, rows, delta);
    const auto offsets = RowOffsets(constraints, rows);
    WeightedSum sum;
    for (size_t i = 0; i < constraints; ++i) {
      const V challenge = hn::GatherIndex(kD, proof.challenges + first * constraints + i, offsets);
      const Constraint& q = tags[i];
      sum.Include(challenge, ToTagField(Add(Clmul(q.u, q.v), Clmul(q.w, hn::Set(kD, delta)))));
    }
    total ^= sum.Total(rows);
  }
  return total;
}

void AddDelta(const uint64_t* bits, size_t words, uint64_t delta, uint64_t* tags) {
  for (size_t j = 0; j < words; ++j) {
    V word = hn::Shr(hn::Set(kD, bits[j]), hn::Iota(kD, 0));
    for (size_t i = 0; i < 64; i += kLanes, tags += kLanes, word = hn::ShiftRight<kLanes>(word)) {
      const V mask = hn::Sub(hn::Zero(kD), hn::And(word, hn::Set(kD, 1)));
      hn::StoreU(hn::Xor(hn::LoadU(kD, tags), hn::And(mask, hn::Set(kD, delta))), kD, tags);
    }
  }
}
