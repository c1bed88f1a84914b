#include "ledger/redis_url.h"

#include <utility>

#include "store/names.h"

namespace darkmatter::ledger {
namespace {

constexpr std::string_view kScheme = "redis://";
constexpr size_t kNowhere = std::string_view::npos;

Status Malformed(std::string_view part) {
  return BadInput("the Redis URL has a bad {}; write redis://[[user]:password@]host:port[/db]",
                  part);
}

StatusOr<SecretBytes> Unescape(std::string_view text) {
  SecretBytes bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<uint8_t>(text[i]);
    if (byte == '%') {
      if (!ReadHex(text.substr(i + 1, 2), {&byte, 1})) return Malformed("%XX escape");
      i += 2;
    }
    bytes.push_back(byte);
  }
  return bytes;
}

}  // namespace

StatusOr<RedisUrl> RedisUrl::Parse(std::string_view url) {
  if (!url.starts_with(kScheme)) return Malformed("scheme");
  url.remove_prefix(kScheme.size());
  RedisUrl parsed;

  if (const size_t at = url.rfind('@'); at != kNowhere) {
    const std::string_view login = url.substr(0, at);
    const size_t colon = login.find(':');
    if (colon == kNowhere || colon + 1 == login.size()) return Malformed("login");
    DM_ASSIGN(const SecretBytes user, Unescape(login.substr(0, colon)));
    parsed.user = ByteView(user).ToString();
    DM_ASSIGN(parsed.password, Unescape(login.substr(colon + 1)));
    url.remove_prefix(at + 1);
  }

  // The errors of these parsers quote their text, which in a mistyped URL may be the password.
  if (const size_t slash = url.find('/'); slash != kNowhere) {
    const auto database = ParseNumber(url.substr(slash + 1), 0, INT32_MAX);
    if (!database.ok()) return Malformed("database number");
    parsed.database = *database;
    url = url.substr(0, slash);
  }
  auto address = ParseAddress(url);
  if (!address.ok()) return Malformed("host or port");
  parsed.address = *std::move(address);
  return parsed;
}

}  // namespace darkmatter::ledger
