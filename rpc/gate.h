// What every call to a daemon passes through: authentication, the client's allowance, the audit of
// refusals, and the end of streams that have gone quiet.
#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/sync_stream.h>

#include <atomic>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "core/base/status.h"
#include "rpc/allowance.h"
#include "rpc/authenticator.h"
#include "store/config.h"

namespace darkmatter {

// Thread-safe. Each call has a thread of its own, which sleeps while it waits for the client.
class Gate {
 public:
  Gate(DaemonConfig config, Authenticator authenticate)
      : config_(std::move(config)), authenticate_(std::move(authenticate)) {}

  // Answers one request with `handle(client)`, which gives a StatusOr<Response>.
  template <typename Response, typename Handler>
  grpc::Status Answer(grpc::ServerContext& context, Response& response, const Handler& handle) {
    Call call(*this, context, Response::descriptor()->name());
    return call.Finish([&]() -> Status {
      DM_TRY(call.Admit());
      DM_ASSIGN(response, call.Work(handle));
      return OkStatus();
    }());
  }

  // Answers each request of a stream with `session.Handle(client, request)`, until the client has
  // done or there is an error. The session comes from `begin(allowance)`. If it has these members,
  // `Sent()` is called when a response has left, and `mid_batch()` says that it must not be
  // drained.
  template <typename Request, typename Response, typename Begin>
  grpc::Status Converse(grpc::ServerContext& context,
                        grpc::ServerReaderWriter<Response, Request>& stream, const Begin& begin) {
    Call call(*this, context, Response::descriptor()->name());
    return call.Finish([&]() -> Status {
      DM_TRY(call.Admit());
      auto session = begin(call.allowance());
      while (true) {
        Request request;
        MarkUnread(request);
        if (!stream.Read(&request)) return WhyUnread(request);
        DM_ASSIGN(const Response response, call.Work([&](const ClientEntry& client) {
          return session.Handle(client, std::move(request));
        }));
        if (!stream.Write(response)) break;
        if constexpr (requires { session.Sent(); }) session.Sent();
        if constexpr (requires { session.mid_batch(); }) {
          if (session.mid_batch()) continue;
        }
        if (!call.Rest()) return kDrained;
      }
      return OkStatus();
    }());
  }

  // From now on each stream ends as soon as it is between batches.
  void Drain() { draining_ = true; }

  // Cancels the calls that have waited too long for their clients, to write or to read, and brings
  // the metrics up to date. Returns how many calls there are.
  size_t Sweep();

 private:
  using Clock = std::chrono::steady_clock;

  static const Status kDrained;

  // gRPC's Read is false alike at the end of a stream and for bytes that do not parse. But parsing
  // begins by clearing the message, which a mark shows.
  static void MarkUnread(google::protobuf::Message& request);
  static Status WhyUnread(const google::protobuf::Message& request);

  class Call {
   public:
    // A method's response is named after it.
    Call(Gate& gate, grpc::ServerContext& context, std::string_view response_name);
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call();

    // Authenticates the client, and takes one of its streams.
    Status Admit();
    Allowance& allowance() { return *allowance_; }

    // The client is authenticated afresh, so that revoking it ends its open streams too.
    template <typename Handler>
    auto Work(const Handler& handle) -> decltype(handle(std::declval<const ClientEntry&>())) {
      const Clock::time_point start = BeginWork();
      const Stock::Loan turn = allowance_->turns.Await();
      DM_ASSIGN(const std::shared_ptr<const ClientEntry> client, gate_.authenticate_(credentials_));
      auto result = handle(*client);
      EndWork(start);
      return result;
    }

    // Notes that the call is between batches. False if it should therefore end.
    bool Rest();

    // Logs and counts a refusal, and puts it in gRPC's terms.
    grpc::Status Finish(const Status& status);

   private:
    friend class Gate;

    Clock::time_point BeginWork();
    void EndWork(Clock::time_point start);

    Gate& gate_;
    grpc::ServerContext& context_;
    const std::string_view method_;
    Credentials credentials_;
    std::string client_name_;
    Allowance* allowance_ = nullptr;
    Stock::Loan stream_;
    std::atomic<Clock::time_point> waiting_since_ = Clock::now();
    std::atomic<bool> resting_ = true;
  };

  const DaemonConfig config_;
  const Authenticator authenticate_;
  std::atomic<bool> draining_ = false;
  std::mutex mutex_;
  std::map<std::string, Allowance> allowances_;  // only of clients that have authenticated
  std::set<Call*> calls_;
};

}  // namespace darkmatter
