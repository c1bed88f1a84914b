// A compact, immutable set of OPRF outputs, with no false negatives (docs/sets.md).
//
// For n members and a false-positive rate of 2^-f there are B = floor(n / 16) + 1 buckets, and
// fingerprints have w = f + 4 bits. The first 12 bytes of an output are a little-endian number x.
// Its bucket is the integer part of x·B / 2^96, and its fingerprint the next w bits. A bucket holds
// under 16 members on average, so a stranger matches one with probability 2^-f or less, and a
// member costs f + 6 bits.
//
// Outputs must be pseudorandom: nothing here hashes them.
//
// A lookup runs the same instructions for every output, but the addresses that it reads depend on
// the bucket. Whoever can watch this machine's caches learns up to log2(B) bits of the output,
// which say nothing of the input unless they can also evaluate the function on guesses.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>

#include "core/base/bytes.h"
#include "core/base/status.h"

namespace darkmatter {

// The two numbers that fix a filter's layout.
struct FilterShape {
  static constexpr uint64_t kMaxMembers = uint64_t{1} << 27;
  static constexpr uint32_t kMaxRateBits = 52;  // so that one load of 8 bytes holds a fingerprint
  static constexpr uint32_t kDefaultRateBits = 32;

  uint64_t members = 0;                   // n
  uint32_t rate_bits = kDefaultRateBits;  // f

  // BadInput if either is out of range. The rest is only for shapes that are valid.
  Status Validate() const;

  constexpr size_t buckets() const { return members / 16 + 1; }
  constexpr size_t fingerprint_bits() const { return rate_bits + 4; }

  // The bucket table, the fingerprints, and 8 zero bytes that let any of them be loaded as a word.
  constexpr size_t table_size() const { return 4 * buckets(); }
  constexpr size_t size() const {
    return table_size() + DivideUp(members * fingerprint_bits(), 8) + 8;
  }
};

// Reads a filter in place, so its bytes must outlive it.
class Filter {
 public:
  // BadInput unless these are bytes that a FilterBuilder could have made.
  static StatusOr<Filter> Parse(const FilterShape& shape, ByteView bytes);

  bool Contains(ByteView output) const;

 private:
  Filter(const FilterShape& shape, ByteView bytes) : shape_(shape), bytes_(bytes) {}

  // A bucket's fingerprints are those from Start(bucket) up to Start(bucket + 1).
  size_t Start(size_t bucket) const;
  uint64_t Fingerprint(size_t index) const;

  FilterShape shape_;
  ByteView bytes_;
  size_t fullest_ = 0;  // the size of the largest bucket
};

struct BuiltFilter {
  FilterShape shape;
  std::string bytes;
};

// Keeps 12 bytes for each output added. It branches on them, as they are about to be published.
class FilterBuilder {
 public:
  // BadInput past kMaxMembers, counting duplicates.
  Status Add(ByteView output);

  // The result depends neither on the order of the outputs nor on their repeats. BadInput for a
  // rate out of range, or outputs that are plainly not pseudorandom.
  StatusOr<BuiltFilter> Finish(uint32_t rate_bits) &&;

 private:
  std::deque<std::array<uint8_t, 12>> prefixes_;  // unlike a vector, it grows without a copy
};

}  // namespace darkmatter
