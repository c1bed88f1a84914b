#include "store/names.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>

#include "core/base/bytes.h"

namespace darkmatter {

StatusOr<std::string> ParseName(std::string_view text) {
  constexpr size_t kLongest = 64;  // The limit on a certificate's common name.
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  };
  if (text.empty() || text.size() > kLongest || !absl::ascii_isalnum(text[0]) ||
      !std::ranges::all_of(text, allowed)) {
    return BadInput(
        "{} is not a valid name; use up to {} ASCII letters, digits, '-', '_' and '.', beginning "
        "with a letter or a digit",
        Quoted(text), kLongest);
  }
  return std::string(text);
}

StatusOr<uint64_t> ParseNumber(std::string_view text, uint64_t min, uint64_t max) {
  uint64_t number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end || number < min || number > max) {
    return BadInput("{} is not a number from {} to {}", Quoted(text), min, max);
  }
  return number;
}

StatusOr<KeyReference> ParseKeyReference(std::string_view text) {
  KeyReference reference;
  const size_t at = text.find('@');
  if (at != 0) {
    DM_ASSIGN(reference.name, ParseName(text.substr(0, at)));
  }
  if (at != std::string_view::npos && !ReadHex(text.substr(at + 1), reference.id.emplace())) {
    return BadInput("{} does not name a key; write NAME, NAME@ID or @ID, where ID is 16 hex digits",
                    Quoted(text));
  }
  return reference;
}

}  // namespace darkmatter
