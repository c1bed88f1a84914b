// One client's stream at the server, with no gRPC in it: Open, then Bind and Query for each batch.
#pragma once

#include <deque>
#include <optional>
#include <string>

#include "core/oprf/server_batch.h"
#include "rpc/allowance.h"
#include "rpc/tickets.h"
#include "server/keeper.h"

namespace darkmatter {

class ServerSession {
 public:
  // Both must outlive the session.
  ServerSession(Keeper& keeper, Allowance& allowance)
      : keeper_(keeper), allowance_(allowance), tickets_(keeper.ticket_key()) {}

  // After an error the session must be destroyed, which takes its lots with it.
  StatusOr<v1::EvaluateResponse> Handle(const ClientEntry& client, v1::EvaluateRequest request);

  bool mid_batch() const { return !bound_.empty(); }

 private:
  struct BoundLot {
    Stock::Loan loan;
    ServerBatch batch;
  };

  StatusOr<v1::Opened> Open(const ClientEntry& client, const v1::Open& open);
  StatusOr<v1::Bound> Bind(const ClientEntry& client, v1::Bind bind);
  StatusOr<v1::Answer> Answer(const ClientEntry& client, v1::Query query);

  Keeper& keeper_;
  Allowance& allowance_;
  TicketCollector tickets_;
  std::string reference_;
  std::optional<StoredKey> key_;  // as it was at Open
  std::deque<BoundLot> bound_;
};

}  // namespace darkmatter
