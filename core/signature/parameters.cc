#include "core/signature/parameters.h"

#include <algorithm>
#include <array>

namespace darkmatter::signature {
namespace {

constexpr std::array<Parameters, 6> kParameters = {{
    {Scheme::kDmL1, "dm-l1", Family::kDarkMatter, 16, 128, 16, 250, 36},
    {Scheme::kDmL1Small, "dm-l1-small", Family::kDarkMatter, 16, 128, 64, 343, 27},
    {Scheme::kDmL5, "dm-l5", Family::kDarkMatter, 32, 256, 16, 604, 68},
    {Scheme::kPicnic3L1, "picnic3-l1", Family::kPicnic3, 16, 129, 16, 250, 36},
    {Scheme::kPicnic3L3, "picnic3-l3", Family::kPicnic3, 24, 192, 16, 419, 52},
    {Scheme::kPicnic3L5, "picnic3-l5", Family::kPicnic3, 32, 255, 16, 601, 68},
}};

constexpr auto kSchemes = [] {
  std::array<Scheme, kParameters.size()> schemes{};
  std::ranges::transform(kParameters, schemes.begin(), &Parameters::scheme);
  return schemes;
}();

}  // namespace

const Parameters& ParametersOf(Scheme scheme) {
  const auto* found = std::ranges::find(kParameters, scheme, &Parameters::scheme);
  DM_CHECK(found != kParameters.end());
  return *found;
}

std::optional<Scheme> SchemeNumbered(uint8_t number) {
  for (const Scheme scheme : kSchemes) {
    if (static_cast<uint8_t>(scheme) == number) return scheme;
  }
  return std::nullopt;
}

std::span<const Scheme> AllSchemes() { return kSchemes; }

std::string_view Name(Scheme scheme) { return ParametersOf(scheme).name; }

bool RevealsSecretKey(Scheme scheme) { return ParametersOf(scheme).is_picnic(); }

StatusOr<Scheme> ParseScheme(std::string_view name) {
  std::string choices;
  for (const Parameters& parameters : kParameters) {
    if (parameters.name == name) return parameters.scheme;
    choices += fmt::format("{}{}", choices.empty() ? "" : ", ", parameters.name);
  }
  return BadInput("there is no signature scheme {}; the choices are {}", Quoted(name), choices);
}

}  // namespace darkmatter::signature
