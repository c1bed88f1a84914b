#include "core/oprf/suite.h"

#include <fmt/format.h>

#include "core/base/bytes.h"

namespace darkmatter {
namespace {

// In the order of the enumerations.
constexpr std::array<std::string_view, 5> kSuiteNames = {"dm256", "dm320", "hybrid",
                                                         "dm256-circulant", "ristretto255"};
constexpr std::array<std::string_view, 2> kPolicyNames = {"checked", "trusted"};

template <typename Enum>
StatusOr<Enum> Parse(std::string_view what, std::span<const std::string_view> names,
                     std::string_view name) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i] == name) return static_cast<Enum>(i);
  }
  return BadInput("unknown {} {}; the choices are {}", what, Quoted(name), fmt::join(names, ", "));
}

}  // namespace

std::string_view Name(Suite suite) { return kSuiteNames.at(static_cast<size_t>(suite)); }
std::string_view Name(Policy policy) { return kPolicyNames.at(static_cast<size_t>(policy)); }

StatusOr<Suite> ParseSuite(std::string_view name) {
  return Parse<Suite>("suite", kSuiteNames, name);
}

StatusOr<Policy> ParsePolicy(std::string_view name) {
  return Parse<Policy>("client policy", kPolicyNames, name);
}

std::string Tag(Suite suite, std::string_view label) {
  return fmt::format("darkmatter/v1/{}/{}", Name(suite), label);
}

}  // namespace darkmatter
