#include "core/rfc9497/mode.h"

#include <array>

#include "core/base/bytes.h"

namespace darkmatter::rfc9497 {
namespace {

constexpr std::array<std::string_view, 3> kNames = {"oprf", "voprf", "poprf"};

}  // namespace

std::string_view Name(Mode mode) { return kNames.at(static_cast<size_t>(mode)); }

StatusOr<Mode> ParseMode(std::string_view name) {
  for (const Mode mode : {Mode::kOprf, Mode::kVoprf, Mode::kPoprf}) {
    if (name == Name(mode)) return mode;
  }
  return BadInput("unknown mode {}; the choices are oprf, voprf and poprf", Quoted(name));
}

}  // namespace darkmatter::rfc9497
