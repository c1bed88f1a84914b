// Temporary memory for secrets, uninitialised at first and wiped at the end. A small one is on the
// stack, since allocating would be much of the cost of an unbatched evaluation.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "core/base/secret.h"

namespace darkmatter {

template <typename T>
class Workspace {
 public:
  explicit Workspace(size_t count)
      : large_(count > kSmall ? count : 0),
        span_(count > kSmall ? large_.data() : small_.data(), count) {}
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() {
    if (large_.empty()) Wipe(span_.data(), span_.size_bytes());
  }

  T* data() { return span_.data(); }
  MutableBytes bytes() { return AsMutableBytes(span_); }

 private:
  static constexpr size_t kSmall = 512 / sizeof(T);

  std::array<T, kSmall> small_;
  SecretVector<T> large_;
  std::span<T> span_;
};

}  // namespace darkmatter
