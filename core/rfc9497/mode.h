// The three modes of RFC 9497.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/base/status.h"

namespace darkmatter::rfc9497 {

// The values are the RFC's mode bytes.
enum class Mode : uint8_t { kOprf = 0, kVoprf = 1, kPoprf = 2 };

// "oprf", "voprf" or "poprf".
std::string_view Name(Mode mode);
StatusOr<Mode> ParseMode(std::string_view name);

}  // namespace darkmatter::rfc9497
