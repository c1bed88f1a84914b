#include "core/algebra/trit_packing.h"

#include <algorithm>

#include "core/algebra/workspace.h"

namespace darkmatter {
namespace {

// `planes` is the padded ones and then the padded twos, 3 * size bytes each.
void Encode(const uint8_t* __restrict planes, size_t size, uint8_t* __restrict p0,
            uint8_t* __restrict p1, uint8_t* __restrict p2, uint8_t* __restrict p3,
            uint8_t* __restrict p4) {
  for (size_t i = 0; i < size; ++i) {
    const uint8_t a1 = planes[i], b1 = planes[size + i], c1 = planes[2 * size + i];
    const uint8_t a2 = planes[3 * size + i], b2 = planes[4 * size + i], c2 = planes[5 * size + i];
    const uint8_t second_row = c2 & ~a2;
    const uint8_t third_row = c2 & a2;
    p0[i] = (a1 & ~c2) | second_row | (b1 & third_row);
    p1[i] = (a2 & ~c2) | second_row | (b2 & third_row);
    p2[i] = b1 | third_row;
    p3[i] = b2 | third_row;
    p4[i] = c1 | (a1 & c2);
  }
}

// Returns the OR of the bits at which the pattern is not in the table.
uint8_t Decode(const uint8_t* __restrict packed, size_t size, uint8_t* __restrict a1,
               uint8_t* __restrict b1, uint8_t* __restrict c1, uint8_t* __restrict a2,
               uint8_t* __restrict b2, uint8_t* __restrict c2) {
  uint8_t invalid = 0;
  for (size_t i = 0; i < size; ++i) {
    const uint8_t p0 = packed[i], p1 = packed[size + i], p2 = packed[2 * size + i];
    const uint8_t p3 = packed[3 * size + i], p4 = packed[4 * size + i];
    const uint8_t second_row = p0 & p1;
    const uint8_t third_row = p2 & p3;
    const uint8_t first_row = ~(second_row | third_row);
    invalid |= third_row & (second_row | p4);
    a1[i] = (p0 & first_row) | (p4 & second_row);
    a2[i] = (p1 & first_row) | third_row;
    b1[i] = (p2 & ~third_row) | (p0 & third_row);
    b2[i] = (p3 & ~third_row) | (p1 & third_row);
    c1[i] = p4 & first_row;
    c2[i] = ~first_row;
  }
  return invalid;
}

}  // namespace

void PackTrits(const Trits& trits, MutableBytes out) {
  DM_CHECK(out.size() == PackedTritsSize(trits.rows(), trits.width()));
  const size_t size = out.size() / 5;
  const size_t used = trits.rows() * trits.ones.row_bytes();
  Workspace<uint8_t> planes(6 * size);
  uint8_t* plane = planes.data();
  for (const Bits* bits : {&trits.ones, &trits.twos}) {
    bits->Write(plane);
    std::fill(plane + used, plane + 3 * size, 0);
    plane += 3 * size;
  }
  uint8_t* p = out.data();
  Encode(planes.data(), size, p, p + size, p + 2 * size, p + 3 * size, p + 4 * size);
}

std::string PackTrits(const Trits& trits) {
  std::string packed(PackedTritsSize(trits.rows(), trits.width()), '\0');
  PackTrits(trits, AsMutableBytes(packed));
  return packed;
}

StatusOr<Trits> UnpackTrits(ByteView packed, size_t rows, size_t width, std::string_view what) {
  DM_TRY(ExpectSize(packed, PackedTritsSize(rows, width), what));
  const size_t size = packed.size() / 5;
  const size_t used = rows * DivideUp(width, 8);
  Workspace<uint8_t> planes(6 * size);
  uint8_t* ones = planes.data();
  uint8_t* twos = ones + 3 * size;
  uint8_t invalid = Decode(packed.data(), size, ones, ones + size, ones + 2 * size, twos,
                           twos + size, twos + 2 * size);
  for (size_t i = used; i < 3 * size; ++i) invalid |= ones[i] | twos[i];
  // Safe: zero for whatever an honest party packs.
  if (Declassified(invalid) != 0 || HasSpareBits({ones, used}, width) ||
      HasSpareBits({twos, used}, width)) {
    return BadInput("{}: a trit is out of range", what);
  }
  return Trits{Bits::Read(ones, rows, width), Bits::Read(twos, rows, width)};
}

}  // namespace darkmatter
