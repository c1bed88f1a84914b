// Fresh randomness, from the operating system.
#pragma once

#include <string>

#include "core/base/bytes.h"
#include "core/base/secret.h"

namespace darkmatter {

// Prepares libsodium. Cheap to repeat, and safe from any thread.
void InitSodium();

void FillRandom(MutableBytes out);

// For nonces, salts and ids.
std::string RandomBytes(size_t size);

Seed RandomSeed();

}  // namespace darkmatter
