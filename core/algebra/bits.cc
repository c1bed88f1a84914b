#include "core/algebra/bits.h"

#include <algorithm>
#include <cstring>

namespace darkmatter {
namespace {

// Copies `size` bytes from each of `rows` rows. Whole words are copied where both ends have room,
// so a destination row's bytes past `size` are left with junk.
void CopyRows(ByteView from, size_t from_stride, MutableBytes to, size_t to_stride, size_t size) {
  if (from_stride == to_stride) {
    std::copy(from.begin(), from.end(), to.begin());
    return;
  }
  const size_t rows = from.size() / from_stride;
  const size_t overhanging = std::min(rows, DivideUp(8, size));
  for (size_t row = 0; row < rows - overhanging; ++row) {
    for (size_t i = 0; i < size; i += 8) {
      std::memcpy(&to[row * to_stride + i], &from[row * from_stride + i], 8);
    }
  }
  for (size_t row = rows - overhanging; row < rows; ++row) {
    std::memcpy(&to[row * to_stride], &from[row * from_stride], size);
  }
}

}  // namespace

Bits Bits::Uninitialized(size_t rows, size_t width) {
  Bits bits;
  bits.rows_ = rows;
  bits.width_ = width;
  bits.words_ = SecretVector<uint64_t>(rows * bits.row_words());
  return bits;
}

Bits Bits::Zero(size_t rows, size_t width) {
  Bits bits = Uninitialized(rows, width);
  std::ranges::fill(bits.words_, 0);
  return bits;
}

StatusOr<Bits> Bits::Parse(ByteView bytes, size_t rows, size_t width, std::string_view what) {
  DM_TRY(ExpectSize(bytes, rows * DivideUp(width, 8), what));
  if (HasSpareBits(bytes, width)) return BadInput("{}: a spare bit is set", what);
  return Read(bytes.data(), rows, width);
}

std::string Bits::Serialize() const {
  std::string bytes(rows_ * row_bytes(), '\0');
  Write(AsMutableBytes(bytes).data());
  return bytes;
}

Bits Bits::Read(const uint8_t* bytes, size_t rows, size_t width) {
  Bits bits = Uninitialized(rows, width);
  const size_t size = bits.row_bytes();
  CopyRows({bytes, rows * size}, size, AsMutableBytes(bits.words_), 8 * bits.row_words(), size);
  bits.ClearSpareBits();
  return bits;
}

void Bits::Write(uint8_t* bytes) const {
  const size_t size = row_bytes();
  CopyRows(AsBytes(words_), 8 * row_words(), {bytes, rows_ * size}, size, size);
}

Bits Bits::Rows(size_t first, size_t count) const {
  DM_CHECK(first + count <= rows_);
  Bits part = Uninitialized(count, width_);
  std::copy_n(row(first).begin(), part.words_.size(), part.words_.begin());
  return part;
}

Bits Bits::Repeat(size_t times) const {
  Bits repeated = Uninitialized(rows_ * times, width_);
  for (size_t i = 0; i < repeated.rows_; ++i) {
    std::ranges::copy(row(i / times), repeated.row(i).begin());
  }
  return repeated;
}

void Bits::Truncate(size_t rows) {
  DM_CHECK(rows <= rows_);
  rows_ = rows;
  words_.resize(rows * row_words());
}

void Bits::ClearSpareBits() {
  if (width_ % 64 == 0) return;
  const uint64_t kept = (uint64_t{1} << width_ % 64) - 1;
  const size_t step = row_words();
  for (size_t i = step; i <= words_.size(); i += step) words_[i - 1] &= kept;
}

Bits& Bits::operator^=(const Bits& other) {
  DM_CHECK(rows_ == other.rows_ && width_ == other.width_);
  const std::span<uint64_t> sum = words();
  const std::span<const uint64_t> term = other.words();
  for (size_t i = 0; i < sum.size(); ++i) sum[i] ^= term[i];
  return *this;
}

Status ExpectSize(ByteView bytes, size_t size, std::string_view what) {
  if (bytes.size() == size) return OkStatus();
  return BadInput("{}: wrong length, {} bytes instead of {}", what, bytes.size(), size);
}

bool HasSpareBits(ByteView bytes, size_t width) {
  if (width % 8 == 0) return false;
  const size_t step = DivideUp(width, 8);
  uint8_t last_bytes = 0;
  for (size_t i = step; i <= bytes.size(); i += step) last_bytes |= bytes[i - 1];
  // Safe: an honest sender's spare bits are all zero.
  return Declassified(last_bytes >> width % 8) != 0;
}

}  // namespace darkmatter
