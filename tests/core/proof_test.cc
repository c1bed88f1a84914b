#include "core/oprf/proof.h"

#include "tests/support/levels.h"
#include "tests/support/parties.h"

namespace darkmatter {
namespace {

void FlipBit(std::string& bytes, size_t bit) { AsMutableBytes(bytes)[bit / 8] ^= 1 << bit % 8; }

uint8_t& WitnessByte(Bits& witness, size_t row, size_t block, size_t round, size_t byte) {
  return AsMutableBytes(witness.row(row))[16 * (10 * block + round) + byte];
}

// The S-box's affine map, less its constant.
uint8_t Linear(uint8_t b) {
  return b ^ std::rotl(b, 1) ^ std::rotl(b, 2) ^ std::rotl(b, 3) ^ std::rotl(b, 4);
}

// A client that runs the prover on whatever witness and x it likes, against the real server.
class Proof : public AtEachLevel {
 protected:
  void Prepare(Suite suite, size_t rows) {
    key_ = std::make_unique<DarkMatterKey>(suite, SeededSeed(random_));
    Choose(Must(Bits::Parse(SeededBytes(random_, 16 * rows), rows, 128, "z")));
  }

  void Choose(const Bits& z) {
    x_ = key_->function().expander().Expand(z);
    witness_ = key_->function().expander().Witness(z);
  }

  // Seeks a z for which an S-box of the first block's last round has the input zero.
  void ChooseZeroInput() {
    while (WitnessByte(witness_, 0, 0, 10, 0) != 0) {
      Choose(Must(Bits::Parse(SeededBytes(random_, 16), 1, 128, "z")));
    }
  }

  // Claims another output for that S-box, and changes x to match, so that only a constraint fails.
  void ClaimInverse(uint8_t claimed) {
    uint8_t& inverse = WitnessByte(witness_, 0, 0, 10, 0);
    AsMutableBytes(x_.row(0))[0] ^= Linear(inverse ^ claimed);
    inverse = claimed;
  }

  Status Attempt(
      const std::function<void(BindMessage&)>& alter_bind = [](BindMessage&) {},
      const std::function<void(QueryMessage&)>& alter_query = [](QueryMessage&) {}) {
    const Function& function = key_->function();
    const size_t rows = x_.rows();
    const LotSpec spec = {function.suite(), Policy::kChecked, 1, static_cast<uint32_t>(rows)};
    const Seed client_seed = SeededSeed(random_);
    const Seed server_seed = SeededSeed(random_);
    const Bits input_masks = InputMasks(spec.suite, client_seed, rows);
    std::vector<uint64_t> tags(proof::TagCount(x_.width(), rows));
    proof::DealTags(client_seed, server_seed, input_masks, tags);
    ServerBatch server(*key_, ServerLot(spec, server_seed));

    BindMessage bind = {{"tweak"}, rows, proof::MaskWitness(client_seed, witness_).Serialize()};
    alter_bind(bind);
    DM_ASSIGN(const BoundMessage bound, server.Bind(bind));
    const Bits masked_key = Must(Bits::Parse(bound.masked_keys, 1, x_.width(), "key"));
    QueryMessage query = {
        (function.ring().Multiply(masked_key, x_) ^ input_masks).Serialize(),
        proof::Prove(function, client_seed, tags, witness_, masked_key.Repeat(rows),
                     SeedFromHex(ToHex(bound.challenge)))};
    alter_query(query);
    return server.Answer(query).status();
  }

  Status AttemptQuery(const std::function<void(QueryMessage&)>& alter) {
    return Attempt([](BindMessage&) {}, alter);
  }

  static testing::AssertionResult Caught(const Status& status) {
    return Fails(status, Denied, "proof is false");
  }

  std::unique_ptr<DarkMatterKey> key_;
  Bits x_;
  Bits witness_;
};
DM_TEST_AT_EACH_LEVEL(Proof);

constexpr std::array kSuites = {Suite::kDm256, Suite::kDm320, Suite::kDm256Circulant};

TEST_P(Proof, AZeroSboxInputPasses) {
  for (const Suite suite : kSuites) {
    Prepare(suite, 1);
    ChooseZeroInput();
    EXPECT_OK(Attempt());
    // With z equal to the first key, all sixteen inputs of the first round are zero.
    Choose(Bits::Read(key_->function().expander().round_keys(), 1, 128));
    EXPECT_EQ(witness_.row(0)[2] | witness_.row(0)[3], 0U);
    EXPECT_OK(Attempt());
  }
}

TEST_P(Proof, AChosenInputIsCaughtByTheHashAlone) {
  for (const Suite suite : kSuites) {
    Prepare(suite, 2);
    ASSERT_OK(Attempt());
    for (const size_t bit : {size_t{0}, size_t{77}, 2 * x_.width() - 1}) {
      EXPECT_TRUE(Caught(AttemptQuery([&](QueryMessage& q) { FlipBit(q.masked_inputs, bit); })));
    }
    std::ranges::fill(x_.words(), 0);
    EXPECT_TRUE(Caught(Attempt()));
  }
}

TEST_P(Proof, EachOfAnSboxsTwoConstraintsIsNeeded) {
  Prepare(Suite::kDm256, 1);
  const uint8_t honest = WitnessByte(witness_, 0, 0, 10, 0);
  ASSERT_NE(honest, 0);
  ClaimInverse(0);  // a·b² = b holds
  EXPECT_TRUE(Caught(Attempt()));
  ClaimInverse(honest);
  ASSERT_OK(Attempt());

  ChooseZeroInput();
  ClaimInverse(1);  // a²·b = a holds
  EXPECT_TRUE(Caught(Attempt()));
}

TEST_P(Proof, AWrongWitnessBitIsCaughtInEveryRound) {
  for (const Suite suite : {Suite::kDm256, Suite::kDm320}) {
    Prepare(suite, 1);
    // The first 128 bits are z, and each further 128 are one round of one block.
    for (size_t first = 0; first < witness_.width(); first += 128) {
      const size_t bit = first + random_() % 128;
      EXPECT_TRUE(Caught(Attempt([&](BindMessage& b) { FlipBit(b.masked_witness, bit); }))) << bit;
      witness_.row(0)[bit / 64] ^= uint64_t{1} << bit % 64;
      EXPECT_TRUE(Caught(Attempt())) << bit;
      witness_.row(0)[bit / 64] ^= uint64_t{1} << bit % 64;
    }
    EXPECT_OK(Attempt());
  }
}

TEST_P(Proof, EveryByteOfTheSumsAndTheHashMatters) {
  Prepare(Suite::kDm256, 1);
  for (size_t byte = 0; byte < proof::kSize; ++byte) {
    const size_t bit = 8 * byte + random_() % 8;
    EXPECT_TRUE(Caught(AttemptQuery([&](QueryMessage& q) { FlipBit(q.proof, bit); }))) << byte;
  }
}

TEST_P(Proof, OneBadEvaluationSpoilsALargeBatch) {
  constexpr size_t kRows = 99;
  Prepare(Suite::kDm320, kRows);
  ASSERT_OK(Attempt());
  for (const size_t row : {0, 39, 98}) {
    // This byte of the third block is not part of x, so only the sum can notice it.
    WitnessByte(witness_, row, 2, 10, 15) ^= 1;
    EXPECT_TRUE(Caught(Attempt())) << row;
    WitnessByte(witness_, row, 2, 10, 15) ^= 1;
    x_.row(row)[4] ^= 1;
    EXPECT_TRUE(Caught(Attempt())) << row;
    x_.row(row)[4] ^= 1;
  }
}

TEST_P(Proof, EqualErrorsInTwoEvaluationsDoNotCancel) {
  Prepare(Suite::kDm320, 1);
  WitnessByte(witness_, 0, 2, 10, 15) ^= 1;
  const Bits bad = witness_;
  WitnessByte(witness_, 0, 2, 10, 15) ^= 1;
  const Bits good = witness_.Repeat(33);
  x_ = x_.Repeat(33);
  for (const size_t other : {1, 8, 32}) {
    witness_ = good;
    std::ranges::copy(bad.row(0), witness_.row(0).begin());
    std::ranges::copy(bad.row(0), witness_.row(other).begin());
    EXPECT_TRUE(Caught(Attempt())) << other;
  }
}

TEST_P(Proof, MissingPartsAreRefused) {
  Prepare(Suite::kDm256, 2);
  EXPECT_TRUE(Fails(Attempt([](BindMessage& b) { b.masked_witness.clear(); }), BadInput,
                    "masked witness: wrong length"));
  EXPECT_TRUE(Fails(AttemptQuery([](QueryMessage& q) { q.proof.clear(); }), BadInput,
                    "proof: wrong length"));
}

TEST_P(Proof, TheChallengeIsFreshEvenForTheSameLotAndWitness) {
  Prepare(Suite::kDm256, 1);
  const auto challenge = [&] {
    ServerBatch server(*key_, ServerLot({Suite::kDm256, Policy::kChecked, 1, 1}, Seed()));
    return Must(server.Bind({{""}, 1, witness_.Serialize()})).challenge;
  };
  EXPECT_NE(challenge(), challenge());
}

}  // namespace
}  // namespace darkmatter
