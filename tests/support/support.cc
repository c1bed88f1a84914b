#include "tests/support/support.h"

#include <cstdlib>

namespace darkmatter {

testing::AssertionResult Fails(const Status& status, ErrorKind kind, std::string_view text) {
  if (status.code() == kind.code && Message(status).find(text) != std::string_view::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "wanted " << kind.code << " with \"" << text << "\", got " << status;
}

std::string FromHex(std::string_view hex) {
  std::string bytes(hex.size() / 2, '\0');
  DM_CHECK(ReadHex(hex, AsMutableBytes(bytes)));
  return bytes;
}

Seed SeedFromHex(std::string_view hex) {
  Seed seed;
  DM_CHECK(ReadHex(hex, seed));
  return seed;
}

std::string SeededBytes(std::mt19937_64& random, size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

Seed SeededSeed(std::mt19937_64& random) {
  Seed seed;
  for (uint8_t& byte : seed) byte = static_cast<uint8_t>(random());
  return seed;
}

ScratchFolder::ScratchFolder() {
  std::string name = std::filesystem::temp_directory_path() / "darkmatter-test-XXXXXX";
  DM_CHECK(mkdtemp(name.data()) != nullptr);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace darkmatter
