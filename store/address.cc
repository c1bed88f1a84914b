#include "store/address.h"

#include <absl/strings/ascii.h>
#include <arpa/inet.h>
#include <netinet/in.h>

#include <algorithm>

#include "core/base/bytes.h"
#include "store/names.h"

namespace darkmatter {
namespace {

// Underscores are not DNS's, but container names have them.
bool IsDnsName(std::string_view name) {
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; };
  if (name.size() > 253) return false;
  while (true) {
    const std::string_view label = name.substr(0, name.find('.'));
    if (label.empty() || label.size() > 63 || !std::ranges::all_of(label, allowed)) return false;
    // A last label of digits is a mistyped IP address.
    if (label.size() == name.size()) return !std::ranges::all_of(label, absl::ascii_isdigit);
    name.remove_prefix(label.size() + 1);
  }
}

}  // namespace

std::string Address::ToString() const {
  if (host.find(':') != std::string::npos) return fmt::format("[{}]:{}", host, port);
  return fmt::format("{}:{}", host, port);
}

StatusOr<std::string> ParseHost(std::string_view text) {
  const bool bracketed = text.starts_with('[') && text.ends_with(']');
  std::string host(bracketed ? text.substr(1, text.size() - 2) : text);
  if (IsIpAddress(host) || IsDnsName(text)) return host;
  return BadInput("{} is not a DNS name or an IP address; give it without a scheme or a port",
                  Quoted(text));
}

StatusOr<Address> ParseAddress(std::string_view text) {
  if (const size_t colon = text.rfind(':'); colon != std::string_view::npos) {
    const auto host = ParseHost(text.substr(0, colon));
    const auto port = ParseNumber(text.substr(colon + 1), 1, UINT16_MAX);
    if (host.ok() && port.ok()) {
      Address address{*host, static_cast<uint16_t>(*port)};
      if (address.ToString() == text) return address;
    }
  }
  return BadInput("{} is not an address such as localhost:7600, 10.0.0.1:7600 or [::1]:7600",
                  Quoted(text));
}

StatusOr<std::string> ParseTarget(std::string_view text) {
  for (const std::string_view scheme : {"dns:", "ipv4:", "ipv6:"}) {
    if (text.starts_with(scheme)) return std::string(text);
  }
  DM_ASSIGN(const Address address, ParseAddress(text));
  return address.ToString();
}

bool IsIpAddress(const std::string& host) {
  in6_addr parsed{};
  return host.find('\0') == std::string::npos && (inet_pton(AF_INET, host.c_str(), &parsed) == 1 ||
                                                  inet_pton(AF_INET6, host.c_str(), &parsed) == 1);
}

bool IsLoopback(const std::string& host) {
  in_addr v4{};
  if (inet_pton(AF_INET, host.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
  in6_addr v6{};
  if (inet_pton(AF_INET6, host.c_str(), &v6) == 1) return IN6_IS_ADDR_LOOPBACK(&v6);
  return host == "localhost";
}

}  // namespace darkmatter
