// A few connections to one Redis server, made when they are needed.
#pragma once

#include <hiredis/hiredis.h>

#include <condition_variable>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/status.h"
#include "ledger/redis_url.h"

namespace darkmatter::ledger {

struct RedisFree {
  void operator()(redisReply* reply) const { freeReplyObject(reply); }
  void operator()(redisContext* connection) const { redisFree(connection); }
};
using RedisReply = std::unique_ptr<redisReply, RedisFree>;
using RedisConnection = std::unique_ptr<redisContext, RedisFree>;

// Safe to share between threads.
class RedisPool {
 public:
  explicit RedisPool(RedisUrl url) : url_(std::move(url)) {}

  // Sends one command, once: one that fails may still have run. Every wait on a socket or for a
  // free connection ends after two seconds. Any failure, or an error from Redis, is Unavailable.
  StatusOr<RedisReply> Run(std::span<const ByteView> command);

 private:
  // Takes a place in the pool, with its connection if it has one.
  StatusOr<RedisConnection> Borrow();
  void GiveBack(RedisConnection connection);

  StatusOr<RedisReply> RunOn(RedisConnection& connection, std::span<const ByteView> command) const;
  StatusOr<RedisConnection> Connect() const;

  static constexpr size_t kConnections = 8;

  const RedisUrl url_;
  std::mutex mutex_;
  std::condition_variable given_back_;
  std::vector<RedisConnection> idle_{kConnections};  // Null until a place is first used.
};

}  // namespace darkmatter::ledger
