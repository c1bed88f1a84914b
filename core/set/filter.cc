#include "core/set/filter.h"

#include <algorithm>
#include <cstring>

#include "core/base/secret.h"

namespace darkmatter {
namespace {

__extension__ using Wide = unsigned __int128;

// With a mean of 16, a bucket is fuller than this with probability under 2^-130. The bound keeps a
// hostile filter from making lookups slow.
constexpr size_t kMaxBucket = 96;

template <typename Word>
Word Load(const void* from) {
  Word word;
  std::memcpy(&word, from, sizeof word);
  return word;
}

// x, from an output's first 12 bytes.
Wide Number(const uint8_t* output) {
  return Wide{Load<uint32_t>(output + 8)} << 64 | Load<uint64_t>(output);
}

uint64_t LowBits(uint64_t word, size_t count) { return word & ((uint64_t{1} << count) - 1); }

struct Place {
  size_t bucket;
  uint64_t fingerprint;
};

// It preserves order, so outputs sorted by x are sorted by bucket and then by fingerprint.
Place PlaceOf(const uint8_t* output, const FilterShape& shape) {
  const Wide scaled = Number(output) * shape.buckets();
  const size_t bits = shape.fingerprint_bits();
  return {static_cast<size_t>(scaled >> 96),
          LowBits(static_cast<uint64_t>(scaled >> (96 - bits)), bits)};
}

// 1 if a < b and else 0, without a branch. Both are below 2^63.
uint64_t Below(uint64_t a, uint64_t b) { return (a - b) >> 63; }

}  // namespace

Status FilterShape::Validate() const {
  if (members > kMaxMembers) return BadInput("a set has at most {} members", kMaxMembers);
  if (rate_bits < 1 || rate_bits > kMaxRateBits) {
    return BadInput("a false-positive rate is from 2^-1 to 2^-{}", kMaxRateBits);
  }
  return OkStatus();
}

// The table gives where each bucket starts; the last ends with the members.
size_t Filter::Start(size_t bucket) const {
  const uint64_t listed = Below(bucket, shape_.buckets());
  return (Load<uint32_t>(&bytes_[4 * bucket]) & -listed) | (shape_.members & (listed - 1));
}

uint64_t Filter::Fingerprint(size_t index) const {
  const size_t bit = index * shape_.fingerprint_bits();
  return LowBits(Load<uint64_t>(&bytes_[shape_.table_size() + bit / 8]) >> (bit % 8),
                 shape_.fingerprint_bits());
}

StatusOr<Filter> Filter::Parse(const FilterShape& shape, ByteView bytes) {
  DM_TRY(shape.Validate());
  if (bytes.size() != shape.size()) {
    return BadInput("the filter has {} bytes, and should have {}", bytes.size(), shape.size());
  }
  Filter filter(shape, bytes);
  if (filter.Start(0) != 0) return BadInput("the filter's first bucket is out of place");
  for (size_t bucket = 0; bucket < shape.buckets(); ++bucket) {
    const size_t start = filter.Start(bucket);
    const size_t end = filter.Start(bucket + 1);
    if (end < start || end > shape.members || end - start > kMaxBucket) {
      return BadInput("the filter's bucket {} has an impossible size", bucket);
    }
    for (size_t i = start + 1; i < end; ++i) {
      if (filter.Fingerprint(i) < filter.Fingerprint(i - 1)) {
        return BadInput("the filter's bucket {} is out of order", bucket);
      }
    }
    filter.fullest_ = std::max(filter.fullest_, end - start);
  }
  const size_t end = 8 * shape.table_size() + shape.members * shape.fingerprint_bits();
  if (bytes[end / 8] >> (end % 8) != 0 || Load<uint64_t>(bytes.last(8).data()) != 0) {
    return BadInput("the filter's padding is not zero");
  }
  return filter;
}

bool Filter::Contains(ByteView output) const {
  DM_CHECK(output.size() >= 12);
  const Place place = PlaceOf(output.data(), shape_);
  const size_t bucket = Declassified(place.bucket);  // the leak that the header states
  const size_t start = Start(bucket);
  const size_t size = Start(bucket + 1) - start;

  // Every bucket takes as many steps as the fullest. Otherwise a server could choose the buckets'
  // sizes, and learn from the time between requests which one an item fell in.
  uint64_t found = 0;
  for (size_t i = 0; i < fullest_; ++i) {
    const uint64_t inside = Below(i, size);
    found |= inside & Below(Fingerprint(start + (i & -inside)) ^ place.fingerprint, 1);
  }
  return Declassified(found) != 0;  // the answer, which is the caller's to keep or to tell
}

Status FilterBuilder::Add(ByteView output) {
  DM_CHECK(output.size() >= 12);
  if (prefixes_.size() == FilterShape::kMaxMembers) {
    return BadInput("a set has at most {} members, counting repeats; split it into several",
                    FilterShape::kMaxMembers);
  }
  std::memcpy(prefixes_.emplace_back().data(), output.data(), 12);
  return OkStatus();
}

StatusOr<BuiltFilter> FilterBuilder::Finish(uint32_t rate_bits) && {
  auto prefixes = std::move(prefixes_);
  std::ranges::sort(prefixes, {}, [](const auto& prefix) { return Number(prefix.data()); });
  prefixes.erase(std::ranges::unique(prefixes).begin(), prefixes.end());
  const FilterShape shape = {prefixes.size(), rate_bits};
  DM_TRY(shape.Validate());

  std::string bytes(shape.size(), '\0');
  auto next = prefixes.begin();
  uint32_t index = 0;
  for (size_t bucket = 0; bucket < shape.buckets(); ++bucket) {
    std::memcpy(&bytes[4 * bucket], &index, sizeof index);
    for (; next != prefixes.end(); ++next, ++index) {
      const Place place = PlaceOf(next->data(), shape);
      if (place.bucket != bucket) break;
      const size_t bit = index * shape.fingerprint_bits();
      char* const at = &bytes[shape.table_size() + bit / 8];
      const uint64_t word = Load<uint64_t>(at) | place.fingerprint << (bit % 8);
      std::memcpy(at, &word, sizeof word);
    }
  }
  DM_TRY(Filter::Parse(shape, bytes).status());
  return BuiltFilter{shape, std::move(bytes)};
}

}  // namespace darkmatter
