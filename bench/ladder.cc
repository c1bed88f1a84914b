#include "bench/ladder.h"

#include <array>
#include <bit>
#include <vector>

namespace darkmatter::bench {
namespace {

constexpr size_t kBits = 256;
using Row = std::span<const uint64_t>;
using Words = std::array<uint64_t, kBits / 64>;

uint64_t Bit(Row words, size_t i) { return words[i / 64] >> i % 64 & 1; }

// 81 trits.
struct Planes {
  std::array<uint64_t, 2> ones{};
  std::array<uint64_t, 2> twos{};

  void Set(size_t i, uint64_t trit) {
    ones[i / 64] |= (trit & 1) << i % 64;
    twos[i / 64] |= (trit >> 1) << i % 64;
  }

  // Adds `term` where `mask` is set.
  void Add(const Planes& term, uint64_t mask = ~uint64_t{0}) {
    for (size_t j = 0; j < ones.size(); ++j) {
      const uint64_t one = term.ones[j] & mask, two = term.twos[j] & mask;
      const uint64_t differ = (ones[j] | two) ^ (twos[j] | one);
      const uint64_t sum_twos = (ones[j] | one) ^ differ;
      ones[j] = (twos[j] | two) ^ differ;
      twos[j] = sum_twos;
    }
  }
};

// K as a binary matrix, whose column j is K·X^j.
class KeyMatrix {
 public:
  KeyMatrix(const Function& function, const Bits& key) {
    Bits powers = Bits::Zero(kBits, kBits);
    for (size_t j = 0; j < kBits; ++j) powers.row(j)[j / 64] = uint64_t{1} << j % 64;
    columns_ = function.ring().Multiply(key, std::move(powers));
  }

  uint8_t at(size_t row, size_t column) const { return Bit(columns_.row(column), row); }

  Words operator*(Row x) const {
    Words w{};
    const uint64_t* column = columns_.words().data();
    for (size_t j = 0; j < kBits; ++j, column += w.size()) {
      for (size_t i = 0; i < w.size(); ++i) w[i] ^= column[i] & -Bit(x, j);
    }
    return w;
  }

 private:
  Bits columns_;
};

std::vector<Planes> Columns(const Z3Matrix& matrix) {
  std::vector<Planes> columns(kBits);
  for (size_t j = 0; j < kBits; ++j) {
    for (size_t i = 0; i < kOutputTrits; ++i) columns[j].Set(i, matrix.at(i, j));
  }
  return columns;
}

template <typename One>
WeakPrf RowByRow(One one) {
  return [one = std::move(one)](const Bits& x) {
    Trits y = Trits::Uninitialized(x.rows(), kOutputTrits);
    for (size_t i = 0; i < x.rows(); ++i) {
      const Planes planes = one(x.row(i));
      std::ranges::copy(planes.ones, y.ones.row(i).begin());
      std::ranges::copy(planes.twos, y.twos.row(i).begin());
    }
    return y;
  };
}

template <typename Matrix>
std::vector<uint8_t> Entries(const Matrix& matrix, size_t rows) {
  std::vector<uint8_t> entries(rows * kBits);
  for (size_t i = 0; i < entries.size(); ++i) entries[i] = matrix.at(i / kBits, i % kBits);
  return entries;
}

unsigned DotProduct(const uint8_t* a, const std::array<uint8_t, kBits>& b) {
  unsigned sum = 0;
  for (size_t j = 0; j < kBits; ++j) sum += a[j] * b[j];
  return sum;
}

}  // namespace

WeakPrf Naive(const Function& function, const Bits& key) {
  return RowByRow([k = Entries(KeyMatrix(function, key), kBits),
                   b = Entries(function.matrix(), kOutputTrits)](Row row) {
    std::array<uint8_t, kBits> x;
    std::array<uint8_t, kBits> w;
    for (size_t i = 0; i < kBits; ++i) x[i] = Bit(row, i);
    for (size_t i = 0; i < kBits; ++i) w[i] = DotProduct(&k[i * kBits], x) % 2;
    Planes y;
    for (size_t i = 0; i < kOutputTrits; ++i) y.Set(i, DotProduct(&b[i * kBits], w) % 3);
    return y;
  });
}

WeakPrf Packed(const Function& function, const Bits& key) {
  // A row of B sums to at most 1 + 2·175, so nine bits hold it.
  static constexpr size_t kField = 9;
  static constexpr size_t kPerWord = 64 / kField;
  using Column = std::array<uint64_t, DivideUp(kOutputTrits, kPerWord)>;
  std::vector<Column> columns(kBits);
  for (size_t j = 0; j < kBits; ++j) {
    for (size_t i = 0; i < kOutputTrits; ++i) {
      columns[j][i / kPerWord] |= uint64_t{function.matrix().at(i, j)} << kField * (i % kPerWord);
    }
  }
  return RowByRow([k = KeyMatrix(function, key), b = std::move(columns)](Row x) {
    const Words w = k * x;
    Column sums{};
    for (size_t j = 0; j < kBits; ++j) {
      for (size_t i = 0; i < sums.size(); ++i) sums[i] += b[j][i] & -Bit(w, j);
    }
    Planes y;
    for (size_t i = 0; i < kOutputTrits; ++i) {
      y.Set(i, (sums[i / kPerWord] >> kField * (i % kPerWord)) % (1 << kField) % 3);
    }
    return y;
  });
}

WeakPrf BitSliced(const Function& function, const Bits& key) {
  return RowByRow([k = KeyMatrix(function, key), b = Columns(function.matrix())](Row x) {
    const Words w = k * x;
    Planes y;
    for (size_t j = 0; j < kBits; ++j) y.Add(b[j], -Bit(w, j));
    return y;
  });
}

WeakPrf LookupTable(const Function& function, const Bits& key) {
  static constexpr size_t kTables = kBits / 16;
  const std::vector<Planes> columns = Columns(function.matrix());
  std::vector<Planes> entries(kTables << 16);
  for (size_t t = 0; t < kTables; ++t) {
    Planes* table = &entries[t << 16];
    for (unsigned index = 1; index < 1 << 16; ++index) {
      table[index] = table[index & (index - 1)];
      table[index].Add(columns[16 * t + std::countr_zero(index)]);
    }
  }
  return RowByRow([k = KeyMatrix(function, key), tables = std::move(entries)](Row x) {
    const auto indices = std::bit_cast<std::array<uint16_t, kTables>>(k * x);
    Planes y;
    for (size_t t = 0; t < kTables; ++t) y.Add(tables[t << 16 | indices[t]]);
    return y;
  });
}

}  // namespace darkmatter::bench
