// Holds every pre-shared key of a rig, and so can change what is sealed, as its sender could have.
#pragma once

#include <functional>
#include <string>

#include "tests/service/rig.h"

namespace darkmatter {

// It follows one of alice's sessions at a time. Each Rewrite is false, and changes nothing, if the
// seal does not open.
class Insider {
 public:
  using Edit = std::function<void(std::string& plaintext)>;
  using TicketEdit = std::function<void(v1::TicketTerms& terms, std::string& part)>;

  explicit Insider(Rig& rig) : rig_(rig) {}

  // Must be shown every message, from which it learns the stream's nonces and the latest order.
  void Watch(const Proto& message);

  bool Rewrite(v1::Letter& letter, const Edit& edit) const;
  bool Rewrite(v1::Lot& first_of_order, const Edit& edit) const;
  bool Rewrite(v1::Ticket& ticket, const TicketEdit& edit) const;

 private:
  Rig& rig_;
  std::string client_nonce_;
  std::string server_nonces_;
  v1::LotOrder order_;
};

}  // namespace darkmatter
