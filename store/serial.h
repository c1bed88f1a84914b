// What `apply` installs has a serial that only rises, so that replaying a change cannot undo a
// later one.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/base/status.h"

namespace darkmatter {

// For something that differs from the installed one.
inline Status RequireNewer(std::string_view what, uint64_t serial, uint64_t installed) {
  if (serial > installed) return OkStatus();
  return BadInput(
      "this {} has serial {}, and is {} the installed one, of serial {}; nothing was changed", what,
      serial, serial < installed ? "older than" : "at odds with", installed);
}

}  // namespace darkmatter
