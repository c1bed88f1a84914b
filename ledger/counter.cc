#include "ledger/counter.h"

#include <algorithm>

#include "ledger/count_file.h"
#include "ledger/ledger.h"

namespace darkmatter::ledger {
namespace {

// An eighth of the use so far: a crash overstates it by no more, and the first billion evaluations
// take some 130 writes.
uint64_t BlockSize(uint64_t used) { return std::clamp<uint64_t>(used / 8, 64, uint64_t{1} << 26); }

}  // namespace

Counter::~Counter() {
  if (accounts_.empty()) return;
  UpdateCounts(folder_, [&](Counts& counts) {
    for (const auto& [key_id, account] : accounts_) {
      counts[key_id] -= std::min(account.spare, counts[key_id]);
    }
  }).IgnoreError();  // The file then stays an upper bound, as after a crash.
}

StatusOr<std::optional<uint64_t>> Counter::Claim(const KeyId& key_id, uint64_t evaluations) {
  const std::lock_guard lock(mutex_);
  Account& account = accounts_[key_id];
  if (account.spare < evaluations) DM_TRY(Reserve(key_id, account, evaluations));
  if (account.spare < evaluations) return std::nullopt;
  account.spare -= evaluations;
  account.claimed += evaluations;
  return account.stored - account.spare - account.claimed;
}

void Counter::Settle(const KeyId& key_id, uint64_t evaluations, bool used) {
  const std::lock_guard lock(mutex_);
  Account& account = accounts_.at(key_id);
  account.claimed -= evaluations;
  (used ? account.used : account.spare) += evaluations;
}

Status Counter::Reserve(const KeyId& key_id, Account& account, uint64_t evaluations) const {
  const uint64_t needed = evaluations - account.spare;
  Account reserved = account;
  const Status written = UpdateCounts(folder_, [&](Counts& counts) {
    // The file is lower than this process's own share only if an old copy was put back.
    const uint64_t count = std::max(counts[key_id], account.used + account.claimed + account.spare);
    const uint64_t room = kEvaluationLimit - count;
    if (needed > room) return;
    const uint64_t block = std::min(needed - 1 + BlockSize(account.used), room);
    reserved.stored = counts[key_id] = count + block;
    reserved.spare += block;
  });
  // Whatever the cause, the client is not at fault.
  if (!written.ok())
    return Unavailable("the server cannot count evaluations: {}", Message(written));
  account = reserved;
  return OkStatus();
}

}  // namespace darkmatter::ledger
