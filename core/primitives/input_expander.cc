#include "core/primitives/input_expander.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/algebra/workspace.h"
#include "core/kernels/kernels.h"

namespace darkmatter {
namespace {

constexpr size_t kRounds = ProofRows::kRounds;

// An AES state or round key. A column is a little-endian word, so its first byte is the lowest.
using Columns = std::array<uint32_t, 4>;

constexpr uint32_t EveryByte(uint32_t byte) { return 0x01010101 * byte; }

// The rest of the S-box, on four inverses.
uint32_t Affine(uint32_t inverses) {
  uint32_t sum = inverses ^ EveryByte(0x63);
  for (int shift = 1; shift <= 4; ++shift) {
    const uint32_t low = EveryByte((1 << shift) - 1);
    sum ^= (inverses << shift & ~low) | (inverses >> (8 - shift) & low);
  }
  return sum;
}

uint32_t TimesX(uint32_t bytes) {
  return (bytes << 1 & EveryByte(0xfe)) ^ (bytes >> 7 & EveryByte(1)) * 0x1b;
}

// From a round's inverses to the next round's S-box inputs.
Columns FinishRound(Columns state, const Columns& key) {
  for (uint32_t& column : state) column = Affine(column);
  Columns next;
  for (size_t c = 0; c < 4; ++c) {
    const uint32_t shifted = (state[c] & 0xff) | (state[(c + 1) % 4] & 0xff00) |
                             (state[(c + 2) % 4] & 0xff0000) | (state[(c + 3) % 4] & 0xff000000);
    const uint32_t pairs = shifted ^ std::rotr(shifted, 8);
    next[c] = shifted ^ pairs ^ std::rotr(pairs, 16) ^ TimesX(pairs) ^ key[c];
  }
  return next;
}

Columns NextRoundKey(Columns key, uint32_t round_constant) {
  std::array<uint32_t, 16> inverses = {std::rotr(key[3], 8)};
  ActiveKernels().invert_bytes(AsMutableBytes(inverses).data(), sizeof inverses);
  uint32_t sum = Affine(inverses[0]) ^ round_constant;
  for (uint32_t& column : key) column = sum ^= column;
  return key;
}

}  // namespace

InputExpander::InputExpander(size_t bits, std::span<const Block> keys) : bits_(bits) {
  DM_CHECK(bits % 64 == 0 && keys.size() == blocks());
  for (const Block& key : keys) {
    round_keys_.push_back(key);
    for (uint32_t round = 1, constant = 1; round <= kRounds; ++round, constant = TimesX(constant)) {
      const auto previous = std::bit_cast<Columns>(round_keys_.back());
      round_keys_.push_back(std::bit_cast<Block>(NextRoundKey(previous, constant)));
    }
  }
}

Bits InputExpander::Expand(const Bits& z) const {
  DM_CHECK(z.width() == 128);
  const size_t rows = z.rows();
  const size_t words = bits_ / 64;
  Bits x = Bits::Uninitialized(rows, bits_);
  Workspace<uint64_t> encrypted(2 * rows);
  const uint64_t* const plain = z.words().data();
  const uint64_t* const cipher = encrypted.data();
  for (size_t block = 0; block < blocks(); ++block) {
    ActiveKernels().aes128_ecb(round_keys() + block * (kRounds + 1) * sizeof(Block),
                               AsBytes(z.words()).data(), rows, encrypted.bytes().data());
    const bool whole = 2 * block + 1 < words;
    uint64_t* const out = x.words().data();
    for (size_t row = 0; row < rows; ++row) {
      out[row * words + 2 * block] = cipher[2 * row] ^ plain[2 * row];
      if (whole) out[row * words + 2 * block + 1] = cipher[2 * row + 1] ^ plain[2 * row + 1];
    }
  }
  return x;
}

// All the rows go through each round together, so that the inversions fill vectors.
Bits InputExpander::Witness(const Bits& z) const {
  DM_CHECK(z.width() == 128);
  const size_t count = z.rows() * blocks();
  Bits witness = Bits::Uninitialized(z.rows(), 128 * (1 + blocks() * kRounds));
  SecretVector<Columns> states(4 * DivideUp(count, 4), Columns{});
  const auto round_key = [&](size_t i, size_t round) {
    return std::bit_cast<Columns>(round_keys_[i % blocks() * (kRounds + 1) + round]);
  };

  for (size_t i = 0; i < count; ++i) {
    const std::span<const uint64_t> row = z.row(i / blocks());
    std::ranges::copy(row, witness.row(i / blocks()).begin());
    std::memcpy(states[i].data(), row.data(), sizeof(Columns));
    for (size_t c = 0; c < 4; ++c) states[i][c] ^= round_key(i, 0)[c];
  }
  for (size_t round = 1; round <= kRounds; ++round) {
    const MutableBytes bytes = AsMutableBytes(states);
    ActiveKernels().invert_bytes(bytes.data(), bytes.size());
    for (size_t i = 0; i < count; ++i) {
      const size_t place = i % blocks() * kRounds + round;
      std::memcpy(&witness.row(i / blocks())[2 * place], states[i].data(), sizeof(Columns));
      if (round < kRounds) states[i] = FinishRound(states[i], round_key(i, round));
    }
  }
  return witness;
}

}  // namespace darkmatter
