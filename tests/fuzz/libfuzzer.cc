// libFuzzer's entry points. It passes over arguments that begin with two hyphens.
//
//   fuzzer --list
//   fuzzer --target=NAME [--seed-into=FOLDER] [libFuzzer's arguments]
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "tests/fuzz/target.h"

namespace darkmatter::fuzz {
namespace {

const Target* chosen = nullptr;

void ReadArgument(std::string_view argument) {
  const std::string value(argument.substr(argument.find('=') + 1));
  if (argument == "--list") {
    for (const auto& [name, target] : Targets()) std::puts(name.c_str());
    std::exit(0);
  } else if (argument.starts_with("--target=") && Targets().contains(value)) {
    chosen = &Targets().at(value);
  } else if (argument.starts_with("--seed-into=") && chosen != nullptr) {
    size_t count = 0;
    for (const std::string& seed : chosen->seeds()) {
      DM_CHECK(std::ofstream(fmt::format("{}/seed-{}", value, ++count)) << seed);
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  for (int i = 1; i < *argc; ++i) ReadArgument((*argv)[i]);
  if (chosen != nullptr) return 0;
  std::fputs("fuzzer: give --target=NAME, with a name that --list shows\n", stderr);
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen->run({data, size});
  return 0;
}

}  // namespace darkmatter::fuzz
