#include "ledger/redis_pool.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <string>
#include <system_error>

namespace darkmatter::ledger {
namespace {

constexpr timeval kTimeout = {.tv_sec = 2};

Status Unreachable(std::string_view reason) {
  return Unavailable("the server cannot reach Redis, which holds its quotas: {}", reason);
}

Status SocketError(int error) {
  return Unreachable(error == EAGAIN ? "it did not answer in time"
                                     : std::generic_category().message(error));
}

// Redis says nothing unasked, so an idle connection with anything to read has been closed.
bool IsClosed(const redisContext& connection) {
  pollfd socket = {.fd = connection.fd, .events = POLLIN};
  return poll(&socket, 1, 0) != 0;
}

// Not through hiredis, whose writes raise SIGPIPE and whose buffers would keep the password.
Status Send(const redisContext& connection, std::span<const ByteView> command) {
  SecretBytes message;
  Append(message, fmt::format("*{}\r\n", command.size()));
  for (const ByteView word : command) {
    Append(message, fmt::format("${}\r\n", word.size()));
    Append(message, word);
    Append(message, "\r\n");
  }
  for (ByteView rest = message; !rest.empty();) {
    const ssize_t sent =
        TEMP_FAILURE_RETRY(send(connection.fd, rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent < 0) return SocketError(errno);
    rest = rest.subspan(sent);
  }
  return OkStatus();
}

StatusOr<RedisReply> Exchange(redisContext& connection, std::span<const ByteView> command) {
  DM_TRY(Send(connection, command));
  void* reply = nullptr;
  if (redisGetReply(&connection, &reply) != REDIS_OK) {
    return connection.err == REDIS_ERR_IO ? SocketError(errno) : Unreachable(connection.errstr);
  }
  return RedisReply(static_cast<redisReply*>(reply));
}

// Redis's own error is dropped, since it may repeat the arguments.
Status Prepare(redisContext& connection, const std::vector<ByteView>& command,
               std::string_view refusal) {
  DM_ASSIGN(const RedisReply reply, Exchange(connection, command));
  return reply->type == REDIS_REPLY_ERROR ? Unreachable(refusal) : OkStatus();
}

}  // namespace

StatusOr<RedisReply> RedisPool::Run(std::span<const ByteView> command) {
  DM_ASSIGN(RedisConnection connection, Borrow());
  auto reply = RunOn(connection, command);
  // After a failure, a late reply could be taken for the next command's.
  GiveBack(reply.ok() ? std::move(connection) : nullptr);
  return reply;
}

StatusOr<RedisConnection> RedisPool::Borrow() {
  std::unique_lock lock(mutex_);
  const std::chrono::seconds timeout(kTimeout.tv_sec);
  if (!given_back_.wait_for(lock, timeout, [&] { return !idle_.empty(); })) {
    return Unreachable("every connection is busy");
  }
  RedisConnection connection = std::move(idle_.back());
  idle_.pop_back();
  return connection;
}

void RedisPool::GiveBack(RedisConnection connection) {
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(connection));
  given_back_.notify_one();
}

StatusOr<RedisReply> RedisPool::RunOn(RedisConnection& connection,
                                      std::span<const ByteView> command) const {
  if (!connection || IsClosed(*connection)) {
    DM_ASSIGN(connection, Connect());
  }
  DM_ASSIGN(RedisReply reply, Exchange(*connection, command));
  if (reply->type == REDIS_REPLY_ERROR) {
    return Unavailable("Redis, which holds the server's quotas, refused: {}",
                       Quoted({reply->str, reply->len}));
  }
  return reply;
}

StatusOr<RedisConnection> RedisPool::Connect() const {
  RedisConnection connection(
      redisConnectWithTimeout(url_.address.host.c_str(), url_.address.port, kTimeout));
  if (!connection) return Unreachable("out of memory");
  // Keepalive stops a firewall from forgetting the connections that are seldom needed.
  if (connection->err != 0 || redisSetTimeout(connection.get(), kTimeout) != REDIS_OK ||
      redisEnableKeepAlive(connection.get()) != REDIS_OK) {
    return Unreachable(connection->errstr);
  }
  if (!url_.password.empty()) {
    std::vector<ByteView> login = {"AUTH", url_.password};
    if (!url_.user.empty()) login.insert(login.begin() + 1, url_.user);
    DM_TRY(Prepare(*connection, login, "it refused the user or the password"));
  }
  if (url_.database != 0) {
    DM_TRY(Prepare(*connection, {"SELECT", std::to_string(url_.database)},
                   "it refused the database number, or wants a password"));
  }
  return connection;
}

}  // namespace darkmatter::ledger
