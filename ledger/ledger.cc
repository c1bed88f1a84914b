#include "ledger/ledger.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

#include "core/base/random.h"
#include "ledger/bill.h"
#include "ledger/count_file.h"
#include "ledger/counter.h"
#include "ledger/memory_backend.h"
#include "ledger/redis_backend.h"

namespace darkmatter {
namespace ledger {
namespace {

class CountingLedger final : public Ledger {
 public:
  CountingLedger(LedgerOptions options, std::unique_ptr<Backend> backend)
      : options_(std::move(options)), backend_(std::move(backend)), counter_(options_.state_dir) {}

  Status Charge(const Usage& usage) override {
    DM_CHECK(!options_.read_only);
    DM_ASSIGN(Bill bill, MakeBill(usage, options_.tweaks_per_client));

    // The claim comes first because it can be undone, and the back end's charge cannot.
    DM_ASSIGN(const auto local_count, counter_.Claim(usage.key_id, usage.evaluations));
    if (!local_count) return Explain({Verdict::kKeySpent}, usage, bill);
    bill.local_count = *local_count;
    const StatusOr<Verdict> verdict = backend_->Charge(bill);
    Status status = verdict.ok() ? Explain(*verdict, usage, bill) : verdict.status();
    counter_.Settle(usage.key_id, usage.evaluations, /*used=*/status.ok());

    if (status.ok() && verdict->count >= kEvaluationWarning) WarnOnce(usage, verdict->count);
    return status;
  }

  StatusOr<uint64_t> Evaluations(const KeyId& key_id) override {
    DM_ASSIGN(Counts counts, ReadCounts(options_.state_dir));
    DM_ASSIGN(const uint64_t shared, backend_->SharedCount(key_id));
    return std::max(counts[key_id], shared);
  }

 private:
  void WarnOnce(const Usage& usage, uint64_t count) {
    if (const std::lock_guard lock(mutex_); !warned_.insert(usage.key_id).second) return;
    if (!options_.warn) return;
    options_.warn(fmt::format(
        "key {} ({}) has served {} evaluations, {}% of the 2^40 at which it will be refused; "
        "rotate to a new key before then",
        Quoted(usage.key_name), ToHex(usage.key_id), count, 100 * count / kEvaluationLimit));
  }

  const LedgerOptions options_;
  const std::unique_ptr<Backend> backend_;
  Counter counter_;
  std::mutex mutex_;
  std::set<KeyId> warned_;
};

StatusOr<std::unique_ptr<Backend>> MakeBackend(const LedgerOptions& options) {
  if (options.redis_url.empty()) {
    return std::make_unique<MemoryBackend>(options.tweaks_per_client, options.clock);
  }
  DM_ASSIGN(RedisUrl url, RedisUrl::Parse(options.redis_url));
  return std::make_unique<RedisBackend>(std::move(url), options.tweaks_per_client, options.clock);
}

Status CheckStateFolder(const LedgerOptions& options) {
  DM_TRY(ReadCounts(options.state_dir).status());
  if (options.read_only) return OkStatus();
  return WithContext("the server needs a writable state_dir for its evaluation counts",
                     PrepareCounts(options.state_dir));
}

}  // namespace
}  // namespace ledger

StatusOr<std::unique_ptr<Ledger>> Ledger::Open(LedgerOptions options) {
  InitSodium();
  auto backend = ledger::MakeBackend(options);
  Wipe(options.redis_url);
  DM_TRY(backend.status());
  DM_TRY(ledger::CheckStateFolder(options));
  return std::make_unique<ledger::CountingLedger>(std::move(options), *std::move(backend));
}

}  // namespace darkmatter
