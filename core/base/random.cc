#include "core/base/random.h"

#include <sodium.h>

#include "core/base/status.h"

namespace darkmatter {

void InitSodium() {
  static const bool kReady = sodium_init() >= 0;
  DM_CHECK(kReady);
}

void FillRandom(MutableBytes out) {
  InitSodium();
  if (!out.empty()) randombytes_buf(out.data(), out.size());
}

std::string RandomBytes(size_t size) {
  std::string bytes(size, '\0');
  FillRandom(AsMutableBytes(bytes));
  return bytes;
}

Seed RandomSeed() {
  Seed seed;
  FillRandom(seed);
  MarkSecret(seed);
  return seed;
}

}  // namespace darkmatter
