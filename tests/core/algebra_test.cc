#include "core/algebra/ring.h"
#include "core/algebra/trit_packing.h"
#include "core/algebra/z3_matrix.h"
#include "tests/core/plain.h"
#include "tests/support/levels.h"

namespace darkmatter {
namespace {

using plain::Rows;

constexpr std::array kRings = {Ring::Field256(), Ring::Field320(), Ring::Circulant256()};

using Algebra = AtEachLevel;
DM_TEST_AT_EACH_LEVEL(Algebra);

TEST_P(Algebra, RingProductsEqualThePlainOnes) {
  for (const Ring& ring : kRings) {
    const size_t n = ring.bits();
    // Each size multiplies a prefix of the same rows. The first has every carry there can be.
    Rows a = plain::Random(random_, kBatchSizes.back(), n, 2);
    Rows b = plain::Random(random_, kBatchSizes.back(), n, 2);
    a[0] = b[0] = plain::Vector(n, 1);
    Rows each, same;
    for (size_t i = 0; i < a.size(); ++i) {
      each.push_back(plain::RingProduct(ring, a[i], b[i]));
      same.push_back(plain::RingProduct(ring, a[1], b[i]));
    }
    const Bits left = plain::ToBits(a, n);
    const Bits right = plain::ToBits(b, n);
    for (const size_t rows : kBatchSizes) {
      EXPECT_EQ(plain::Read(ring.Multiply(left.Rows(0, rows), right.Rows(0, rows))),
                Rows(each.data(), each.data() + rows));
      EXPECT_EQ(plain::Read(ring.Multiply(left.Rows(1, 1), right.Rows(0, rows))),
                Rows(same.data(), same.data() + rows));
    }
    EXPECT_EQ(plain::Read(ring.Multiply(left.Rows(0, 3), right.Rows(0, 33))),
              plain::Read(ring.Multiply(left.Rows(0, 3).Repeat(11), right.Rows(0, 33))));
  }
}

TEST_P(Algebra, UnitsHaveInverses) {
  for (const Ring& ring : kRings) {
    plain::Vector one(ring.bits());
    one[0] = 1;
    for (const size_t rows : kBatchSizes) {
      Rows elements = plain::Random(random_, rows, ring.bits(), 2);
      if (rows > 2) elements[2] = plain::Vector(ring.bits());
      const Bits units = ring.ToUnits(plain::ToBits(elements, ring.bits()));
      EXPECT_EQ(plain::Read(ring.Multiply(units, ring.Invert(units))), Rows(rows, one));
      if (ring.is_field() && rows > 0) {
        EXPECT_EQ(plain::Read(units)[0], elements[0]);
      }
    }
  }
}

void ExpectPlainProducts(std::mt19937_64& random, const Rows& entries) {
  const size_t columns = entries[0].size();
  plain::Vector flat;
  for (const plain::Vector& row : entries) flat.insert(flat.end(), row.begin(), row.end());
  const Z3Matrix matrix(entries.size(), columns, flat);

  for (const int modulus : {2, 3}) {
    Rows vectors = plain::Random(random, kBatchSizes.back(), columns, modulus);
    vectors[0] = plain::Vector(columns, 1);
    Rows products;
    for (const auto& vector : vectors) products.push_back(plain::MatrixProduct(entries, vector, 3));
    const Trits all = plain::ToTrits(vectors, columns);
    for (const size_t rows : kBatchSizes) {
      const Trits batch = {all.ones.Rows(0, rows), all.twos.Rows(0, rows)};
      EXPECT_EQ(plain::Read(modulus == 2 ? matrix * batch.ones : matrix * batch),
                Rows(products.data(), products.data() + rows))
          << rows << " rows mod " << modulus << ", " << entries.size() << " x " << columns;
    }
  }
}

TEST_P(Algebra, MatrixProductsEqualThePlainOnes) {
  for (const auto& [rows, columns] : {std::pair{1, 1}, {81, 256}, {64, 65}, {130, 453}}) {
    ExpectPlainProducts(random_, plain::Random(random_, rows, columns, 3));
  }
  ExpectPlainProducts(random_, Rows(2, plain::Vector(2047, 2)));  // the largest sums
}

TEST_P(Algebra, MatricesThatBeginWithTheIdentityDoToo) {
  for (const size_t columns : {81, 256, 320}) {
    Rows entries = plain::Random(random_, 81, columns, 3);
    for (size_t r = 0; r < 81; ++r) {
      for (size_t c = 0; c < 81; ++c) entries[r][c] = r == c ? 1 : 0;
    }
    ExpectPlainProducts(random_, entries);
  }
}

TEST(Trits, AddAndSubtractEveryPair) {
  const Trits a = plain::ToTrits({{0, 0, 0, 1, 1, 1, 2, 2, 2}}, 9);
  const Trits b = plain::ToTrits({{0, 1, 2, 0, 1, 2, 0, 1, 2}}, 9);
  EXPECT_EQ(plain::Read(a + b), (Rows{{0, 1, 2, 1, 2, 0, 2, 0, 1}}));
  EXPECT_EQ(plain::Read(a - b), (Rows{{0, 2, 1, 1, 0, 2, 2, 1, 0}}));
}

TEST(Wire, BitsAndTritsComeBackWhole) {
  std::mt19937_64 random(1);
  for (const size_t width : {1, 9, 64, 81, 256, 320, 453}) {
    for (const size_t rows : kBatchSizes) {
      const Rows bits = plain::Random(random, rows, width, 2);
      const Rows trits = plain::Random(random, rows, width, 3);
      const std::string serialized = plain::ToBits(bits, width).Serialize();
      const std::string packed = PackTrits(plain::ToTrits(trits, width));
      EXPECT_EQ(plain::Read(Must(Bits::Parse(serialized, rows, width, "bits"))), bits);
      EXPECT_EQ(plain::Read(Must(UnpackTrits(packed, rows, width, "trits"))), trits);
    }
  }
}

TEST(Wire, ExactlyTwentySevenPatternsAreTrits) {
  int accepted = 0;
  for (int pattern = 0; pattern < 32; ++pattern) {
    std::string packed;
    for (int i = 0; i < 5; ++i) packed += static_cast<char>(pattern >> i & 1);
    const StatusOr<Trits> trits = UnpackTrits(packed, 3, 8, "shares");
    if (trits.ok()) {
      ++accepted;
      EXPECT_EQ(PackTrits(*trits), packed);
    } else {
      EXPECT_TRUE(Fails(trits, BadInput, "shares: a trit is out of range"));
    }
  }
  EXPECT_EQ(accepted, 27);
}

TEST(Wire, WrongLengthsAndPaddingAreRefused) {
  EXPECT_TRUE(
      Fails(Bits::Parse(std::string(31, 0), 1, 256, "x"), BadInput, "31 bytes instead of 32"));
  EXPECT_TRUE(Fails(Bits::Parse("\x02", 1, 1, "x"), BadInput, "spare bit"));
  EXPECT_TRUE(Fails(UnpackTrits(std::string(21, 0), 1, 81, "y"), BadInput, "wrong length"));
  for (const size_t beyond : {81, 88}) {  // a spare bit of the row, and a byte of padding
    Rows wide = {plain::Vector(96)};
    wide[0][beyond] = 2;
    EXPECT_TRUE(Fails(UnpackTrits(PackTrits(plain::ToTrits(wide, 96)), 1, 81, "y"), BadInput,
                      "out of range"));
  }
}

}  // namespace
}  // namespace darkmatter
