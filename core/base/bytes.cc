#include "core/base/bytes.h"

#include <sodium.h>

namespace darkmatter {
namespace {

char HexDigit(uint8_t nibble) {
  const auto is_letter = static_cast<uint8_t>(static_cast<int8_t>(9 - nibble) >> 7);
  return static_cast<char>('0' + nibble + (is_letter & ('a' - '0' - 10)));
}

}  // namespace

std::string BigEndian(uint64_t value, size_t size) {
  std::string bytes(size, '\0');
  for (size_t i = size; i-- > 0; value >>= 8) bytes[i] = static_cast<char>(value);
  return bytes;
}

// Not sodium_bin2hex, because every output of a bulk job passes here and this loop vectorises.
void WriteHex(ByteView bytes, char* out) {
  for (const uint8_t byte : bytes) {
    *out++ = HexDigit(byte >> 4);
    *out++ = HexDigit(byte & 15);
  }
}

std::string ToHex(ByteView bytes) {
  std::string hex(2 * bytes.size(), '\0');
  WriteHex(bytes, hex.data());
  return hex;
}

bool ReadHex(std::string_view hex, MutableBytes out) {
  if (hex.size() != 2 * out.size()) return false;
  return out.empty() || sodium_hex2bin(out.data(), out.size(), hex.data(), hex.size(), nullptr,
                                       nullptr, nullptr) == 0;
}

std::string Quoted(std::string_view text) {
  constexpr size_t kLongest = 80;
  std::string quoted = "\"";
  for (const uint8_t byte : ByteView(text.substr(0, kLongest))) {
    if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\') {
      quoted += static_cast<char>(byte);
    } else {
      quoted += "\\x" + ToHex({&byte, 1});
    }
  }
  return quoted + (text.size() > kLongest ? "\"..." : "\"");
}

}  // namespace darkmatter
