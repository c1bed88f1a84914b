#include "client/session_pool.h"

#include <algorithm>
#include <thread>

namespace darkmatter {
namespace {

using namespace std::chrono_literals;

// Together these stay within a daemon's default limit on streams.
constexpr size_t kMostActive = 64;
constexpr size_t kMostIdle = 32;

// A request with no id is for the key's current version, so a session that was opened for a given
// version will not do.
bool Serves(const Session& session, const KeyReference& reference) {
  if (!reference.name.empty() && reference.name != session.key().name) return false;
  return reference.id ? reference.id == session.key().id : !session.reference().id;
}

}  // namespace

SessionPool::SessionPool(Opener open, std::chrono::milliseconds busy_patience)
    : open_(std::move(open)), busy_patience_(busy_patience), turns_("sessions", kMostActive) {}

SessionPool::~SessionPool() {
  if (getpid() == owner_) return;
  // Closing the parent's streams from here would break them for the parent.
  for (std::unique_ptr<Session>& session : idle_) std::ignore = session.release();
}

Status SessionPool::Run(const KeyReference& reference, std::chrono::milliseconds patience,
                        const std::function<Status(Session&)>& work) {
  if (getpid() != owner_)
    return Refused("a client cannot be used after fork; make it in the child");
  const Stock::Loan turn = turns_.Await();

  std::unique_ptr<Session> idle = TakeIdle(reference);
  bool may_be_stale = idle != nullptr;
  Status status = Attempt(std::move(idle), reference, work);
  const auto first_failure = std::chrono::steady_clock::now();
  for (std::chrono::milliseconds pause = 10ms; !status.ok(); pause = std::min(2 * pause, 500ms)) {
    const bool busy = status.code() == Overloaded.code && !QuotaWait(status);
    if (!busy && status.code() != Unavailable.code) break;
    if (!std::exchange(may_be_stale, false)) {
      const auto waited = std::chrono::steady_clock::now() - first_failure;
      if (waited >= std::max(patience, busy ? busy_patience_ : 0ms)) break;
      std::this_thread::sleep_for(pause);
    }
    status = Attempt(nullptr, reference, work);
  }
  return status;
}

std::unique_ptr<Session> SessionPool::TakeIdle(const KeyReference& reference) {
  const std::lock_guard lock(mutex_);
  const auto found =
      std::ranges::find_if(idle_, [&](const auto& session) { return Serves(*session, reference); });
  if (found == idle_.end()) return nullptr;
  std::unique_ptr<Session> session = std::move(*found);
  idle_.erase(found);
  return session;
}

Status SessionPool::Attempt(std::unique_ptr<Session> session, const KeyReference& reference,
                            const std::function<Status(Session&)>& work) {
  if (session == nullptr) {
    DM_ASSIGN(session, open_(reference));
  }
  DM_TRY(work(*session));

  Sessions surplus;  // closed after the lock is released
  const std::lock_guard lock(mutex_);
  idle_.push_front(std::move(session));
  if (idle_.size() > kMostIdle) surplus.splice(surplus.end(), idle_, std::prev(idle_.end()));
  return OkStatus();
}

}  // namespace darkmatter
