// Memory for secrets. Each type here wipes itself.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/base/bytes.h"

namespace darkmatter {

// Zeroes memory in a way that the compiler may not remove.
void Wipe(void* data, size_t size);
inline void Wipe(std::string& text) { Wipe(text.data(), text.size()); }

// Compares in constant time. The lengths and the verdict are public.
bool SecretsEqual(ByteView a, ByteView b);

// Tells Valgrind that a value derived from secrets may now decide a branch or an index. Each call
// says why that is safe. Outside Valgrind it does nothing.
void Declassify(const void* data, size_t size);
template <typename T>
T Declassified(T value) {
  Declassify(&value, sizeof value);
  return value;
}

// The opposite: Valgrind reports any branch or index that depends on these bytes.
void MarkSecret(ByteView bytes);

// Wipes what it frees. It leaves new elements uninitialised, since most are overwritten at once:
// ask for zeros with vector(size, 0).
template <typename T>
struct WipingAllocator {
  using value_type = T;

  WipingAllocator() = default;
  template <typename U>
  WipingAllocator(const WipingAllocator<U>& /*other*/) {}

  T* allocate(size_t count) { return std::allocator<T>().allocate(count); }
  void deallocate(T* data, size_t count) {
    Wipe(data, count * sizeof(T));
    std::allocator<T>().deallocate(data, count);
  }
  template <typename U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  bool operator==(const WipingAllocator&) const = default;
};

template <typename T>
using SecretVector = std::vector<T, WipingAllocator<T>>;
using SecretBytes = SecretVector<uint8_t>;

inline void Append(SecretBytes& to, ByteView bytes) {
  to.insert(to.end(), bytes.begin(), bytes.end());
}

// A secret of fixed size, zero at first.
template <size_t kSize>
struct Secret : std::array<uint8_t, kSize> {
  Secret() : std::array<uint8_t, kSize>{} {}
  Secret(const Secret&) = default;
  Secret& operator=(const Secret&) = default;
  ~Secret() { Wipe(this->data(), kSize); }
};

using Seed = Secret<32>;

void* AllocateGuarded(size_t size);
void FreeGuarded(void* data);

// A long-lived secret, kept between guard pages, out of swap and out of core dumps.
template <typename T>
class Guarded {
 public:
  Guarded() : value_(::new(AllocateGuarded(sizeof(T))) T()) {}

  T& operator*() { return *value_; }
  const T& operator*() const { return *value_; }
  T* operator->() { return value_.get(); }
  const T* operator->() const { return value_.get(); }

 private:
  struct Free {
    void operator()(T* value) const {
      value->~T();
      FreeGuarded(value);
    }
  };
  std::unique_ptr<T, Free> value_;
};

}  // namespace darkmatter
