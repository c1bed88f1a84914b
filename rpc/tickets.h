// How a lot travels from the dealer: the client's part sealed to the client, and the server's in a
// ticket. Both are tied to the order, and so to one stream.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/secret.h"
#include "core/base/status.h"
#include "core/oprf/lot.h"
#include "darkmatter/v1/common.pb.h"

namespace darkmatter {

inline constexpr size_t kServerNonceSize = 32;
inline constexpr size_t kClientNonceSize = 16;
inline constexpr size_t kLotIdSize = 16;

// More than a lot's seals, ticket and framing add to its secret parts, for each server.
inline constexpr size_t kLotOverhead = 1024;

// BadInput unless every field is present and in range.
StatusOr<LotSpec> ReadOrder(const v1::LotOrder& order);

std::string SealClientPart(const Seed& shared_key, const v1::LotOrder& order, ByteView part);
StatusOr<SecretBytes> OpenClientPart(const Seed& shared_key, const v1::LotOrder& order,
                                     ByteView sealed);

v1::Ticket SealTicket(const Seed& ticket_key, const v1::TicketTerms& terms, ByteView part);

struct OpenTicket {
  v1::TicketTerms terms;
  LotSpec spec;
  SecretBytes part;
};

// Takes the tickets of one stream at a server, each at most once.
class TicketCollector {
 public:
  // The key must outlive the collector. The nonce is drawn here.
  explicit TicketCollector(const Seed& ticket_key);

  const std::string& nonce() const { return nonce_; }

  struct Expected {
    std::string_view client;
    Suite suite;
    Policy policy;
    v1::Flow flow;
  };

  // Denied unless the dealer sealed the ticket for this stream, on the expected terms, with a
  // serial above that of the last ticket taken.
  StatusOr<OpenTicket> Take(const v1::Ticket& ticket, const Expected& expected);

 private:
  const Seed& ticket_key_;
  std::string nonce_;
  uint64_t last_serial_ = 0;
};

}  // namespace darkmatter
