// Measures memory by replacing operator new for the whole program.
#pragma once

#include <cstddef>
#include <functional>

namespace darkmatter::bench {

// The most bytes that `work` had allocated at once, on this thread.
size_t PeakHeapBytes(const std::function<void()>& work);

}  // namespace darkmatter::bench
