// Quotas and evaluation counts in Redis, shared by every replica that uses it.
#pragma once

#include <utility>

#include "ledger/backend.h"
#include "ledger/redis_pool.h"
#include "ledger/redis_url.h"

namespace darkmatter::ledger {

class RedisBackend final : public Backend {
 public:
  // Without a clock it uses Redis's, so that replicas need not agree on the time.
  RedisBackend(RedisUrl url, size_t tweaks_per_client, Clock clock)
      : pool_(std::move(url)), tweaks_per_client_(tweaks_per_client), clock_(std::move(clock)) {}

  StatusOr<Verdict> Charge(const Bill& bill) override;
  StatusOr<uint64_t> SharedCount(const KeyId& key_id) override;

 private:
  RedisPool pool_;
  const size_t tweaks_per_client_;
  const Clock clock_;
};

}  // namespace darkmatter::ledger
