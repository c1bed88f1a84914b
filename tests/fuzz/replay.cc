// Runs every target on its seeds, in any build, with no libFuzzer.
#include <cstdio>

#include "tests/fuzz/target.h"

int main() {
  for (const auto& [name, target] : darkmatter::fuzz::Targets()) {
    const darkmatter::fuzz::Seeds seeds = target.seeds();
    std::fprintf(stderr, "%s: %zu seeds\n", name.c_str(), seeds.size());
    DM_CHECK(!seeds.empty());
    for (const std::string& seed : seeds) target.run(seed);
  }
}
