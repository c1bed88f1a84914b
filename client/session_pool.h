// A client's sessions, kept warm between batches, and the rules for trying again.
#pragma once

#include <unistd.h>

#include <chrono>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "client/session.h"
#include "rpc/allowance.h"

namespace darkmatter {

// Thread-safe.
class SessionPool {
 public:
  using Opener = std::function<StatusOr<std::unique_ptr<Session>>(const KeyReference&)>;

  // A daemon that is merely busy is tried again for up to `busy_patience`.
  SessionPool(Opener open, std::chrono::milliseconds busy_patience);
  ~SessionPool();

  // Runs `work` on a session that no other thread has. If that fails in a way that may pass, it is
  // run again on a new session, and so with new lots: at once if the old one had been idle and
  // might only be stale, and then for as long as `patience`.
  //
  // Refused in a process forked from the one that made the pool, whose lots it must never use.
  Status Run(const KeyReference& reference, std::chrono::milliseconds patience,
             const std::function<Status(Session&)>& work);

 private:
  using Sessions = std::list<std::unique_ptr<Session>>;

  std::unique_ptr<Session> TakeIdle(const KeyReference& reference);
  Status Attempt(std::unique_ptr<Session> session, const KeyReference& reference,
                 const std::function<Status(Session&)>& work);

  const Opener open_;
  const std::chrono::milliseconds busy_patience_;
  const pid_t owner_ = getpid();
  Stock turns_;
  std::mutex mutex_;
  Sessions idle_;  // the most recently used first
};

}  // namespace darkmatter
