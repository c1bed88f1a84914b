#include "bench/heap_meter.h"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace {

struct Meter {
  ptrdiff_t held = 0;
  ptrdiff_t peak = 0;
};

thread_local Meter* meter = nullptr;

}  // namespace

void* operator new(size_t size) {
  void* memory = std::malloc(std::max<size_t>(size, 1));
  if (memory == nullptr) throw std::bad_alloc();
  if (meter != nullptr) {
    meter->held += static_cast<ptrdiff_t>(malloc_usable_size(memory));
    meter->peak = std::max(meter->peak, meter->held);
  }
  return memory;
}

void operator delete(void* memory) noexcept {
  if (meter != nullptr) meter->held -= static_cast<ptrdiff_t>(malloc_usable_size(memory));
  std::free(memory);
}

void operator delete(void* memory, size_t /*size*/) noexcept { operator delete(memory); }

size_t darkmatter::bench::PeakHeapBytes(const std::function<void()>& work) {
  Meter reading;
  meter = &reading;
  work();
  meter = nullptr;
  return reading.peak;
}
