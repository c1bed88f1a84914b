#include "core/kernels/level.h"

#include <array>
#include <atomic>
#include <cstdlib>

#include "core/base/bytes.h"
#include "core/kernels/kernels.h"

namespace darkmatter {
namespace {

constexpr std::array kLevels = {SimdLevel::kPortable, SimdLevel::kNeon, SimdLevel::kAvx2,
                                SimdLevel::kAvx512};

StatusOr<SimdLevel> Cap() {
  const char* variable = std::getenv("DARKMATTER_SIMD");
  const std::string_view name = variable == nullptr ? "" : variable;
  if (name.empty()) return kLevels.back();
  for (const SimdLevel level : kLevels) {
    if (name == Name(level)) return level;
  }
  return BadInput("DARKMATTER_SIMD is {}; the choices are portable, avx2, avx512 and neon",
                  Quoted(name));
}

std::atomic<const Kernels*>& Active() {
  static std::atomic<const Kernels*> active = KernelsFor(InitSimd().value_or(SimdLevel::kPortable));
  return active;
}

}  // namespace

std::string_view Name(SimdLevel level) {
  constexpr std::array<std::string_view, kLevels.size()> kNames = {"portable", "neon", "avx2",
                                                                   "avx512"};
  return kNames.at(static_cast<size_t>(level));
}

std::vector<SimdLevel> SupportedSimdLevels() {
  std::vector<SimdLevel> levels;
  for (const SimdLevel level : kLevels) {
    if (KernelsFor(level) != nullptr) levels.push_back(level);
  }
  return levels;
}

StatusOr<SimdLevel> InitSimd() {
  DM_ASSIGN(const SimdLevel cap, Cap());
  SimdLevel best = SimdLevel::kPortable;
  for (const SimdLevel level : SupportedSimdLevels()) {
    if (level <= cap) best = level;
  }
  return best;
}

SimdLevel ActiveSimdLevel() { return ActiveKernels().level; }

void SetSimdLevel(SimdLevel level) {
  const Kernels* kernels = KernelsFor(level);
  DM_CHECK(kernels != nullptr);
  Active() = kernels;
}

const Kernels& ActiveKernels() { return *Active().load(std::memory_order_relaxed); }

}  // namespace darkmatter
