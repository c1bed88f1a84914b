// Hosts and ports, as text. Nothing here resolves a name.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/status.h"

namespace darkmatter {

struct Address {
  std::string host;  // A DNS name or an IP address, without brackets.
  uint16_t port = 0;

  // HOST:PORT, or [HOST]:PORT for IPv6.
  std::string ToString() const;
};

// A DNS name or an IP address; the brackets of an IPv6 address are dropped. BadInput otherwise.
StatusOr<std::string> ParseHost(std::string_view text);

// The inverse of Address::ToString. BadInput otherwise.
StatusOr<Address> ParseAddress(std::string_view text);

// An address, or a gRPC target that begins dns:, ipv4: or ipv6:. BadInput otherwise.
StatusOr<std::string> ParseTarget(std::string_view text);

bool IsIpAddress(const std::string& host);

// True for localhost, 127.0.0.0/8 and ::1.
bool IsLoopback(const std::string& host);

}  // namespace darkmatter
