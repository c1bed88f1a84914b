// Fuzz targets (docs/testing.md). They run from the top of the source tree.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/status.h"

namespace darkmatter::fuzz {

using Seeds = std::vector<std::string>;

struct Target {
  // Aborts if the input shows a fault.
  std::function<void(ByteView input)> run;
  // Good inputs, from which the fuzzer sets out.
  std::function<Seeds()> seeds;
};

std::map<std::string, Target>& Targets();

// A constant of this type adds a target to them.
struct Register {
  Register(const std::string& name, Target target) { Targets().emplace(name, std::move(target)); }
};

// Takes choices from the front of an input, and zeros once that is used up.
class Choices {
 public:
  explicit Choices(ByteView input) : rest_(input) {}

  ByteView Bytes(size_t most) {
    const ByteView bytes = rest_.first(std::min(most, rest_.size()));
    rest_ = rest_.subspan(bytes.size());
    return bytes;
  }
  uint8_t Byte() { return rest_.empty() ? 0 : Bytes(1)[0]; }
  size_t Below(size_t bound) {
    const size_t low = Byte();
    return (bound > 256 ? low + 256 * size_t{Byte()} : low) % bound;
  }
  ByteView rest() const { return rest_; }

 private:
  ByteView rest_;
};

// Flips bits in `bytes`, overwrites a run of them, or changes their length. It may change nothing.
void Mutate(std::string& bytes, Choices& choices);

// The contents of a file in tests/data, or of each one in a folder there.
Seeds Samples(const std::string& path);

// `count` arbitrary inputs, for targets that read theirs as a script.
Seeds Scripts(size_t count, size_t size);

// Each text, after each of these choices.
Seeds Prefixed(const Seeds& prefixes, const Seeds& texts);

// Whether it was accepted. A parser may refuse only with BadInput.
template <typename T>
bool Accepted(const StatusOr<T>& result) {
  DM_CHECK(result.ok() || result.status().code() == BadInput.code);
  return result.ok();
}

inline bool Same(ByteView a, ByteView b) { return a.chars() == b.chars(); }

}  // namespace darkmatter::fuzz
