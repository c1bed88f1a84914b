#include "store/home.h"

#include <cstdlib>

namespace darkmatter {

std::string ServerParty(size_t index) { return fmt::format("server-{}", index); }

std::vector<size_t> Home::PresentServers() const {
  std::vector<size_t> present;
  for (size_t index = 1; index <= kMostServers; ++index) {
    if (Exists(server(index))) present.push_back(index);
  }
  return present;
}

StatusOr<Home> FindHome(std::string_view flag) {
  if (!flag.empty()) return Home{flag};
  const char* variable = std::getenv("DARKMATTER_HOME");
  if (variable != nullptr && *variable != '\0') return Home{variable};
  return BadInput("no home is named; give --home DIR or set DARKMATTER_HOME");
}

Status RequireFolder(const Path& party_folder) {
  if (Exists(party_folder)) return OkStatus();
  return BadInput(
      "there is no folder {}; check --home, use the host that holds {}/, or make a new home with "
      "`darkmatter init`",
      Shown(party_folder), Shown(party_folder.filename()));
}

}  // namespace darkmatter
