// What tells one scheme from another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/signature/signature.h"

namespace darkmatter::signature {

enum class Family { kDarkMatter, kPicnic3 };

struct Parameters {
  Scheme scheme;
  std::string_view name;
  Family family;
  size_t seed_size;    // κ/8
  size_t secret_bits;  // n
  size_t parties;      // N, a power of two
  size_t instances;    // M
  size_t opened;       // τ, the instances whose online phase is checked

  size_t digest_size() const { return 2 * seed_size; }
  size_t secret_size() const { return DivideUp(secret_bits, 8); }
  // Of a secret's last byte. Only Picnic3 has any, and it fills bytes from the top.
  uint8_t spare_bits() const { return (1U << (8 * secret_size() - secret_bits)) - 1; }
  size_t last_party() const { return parties - 1; }
  bool is_picnic() const { return family == Family::kPicnic3; }
};

inline constexpr size_t kSaltSize = 32;

// What every key begins with, and the dm schemes' signatures too.
inline constexpr uint8_t kVersion = 1;
inline constexpr size_t kHeaderSize = 2;
inline std::string Header(Scheme scheme) { return {kVersion, static_cast<char>(scheme)}; }

const Parameters& ParametersOf(Scheme scheme);

// Nothing if no scheme has this number.
std::optional<Scheme> SchemeNumbered(uint8_t number);

}  // namespace darkmatter::signature
