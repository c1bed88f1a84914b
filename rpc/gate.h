// What every call to a daemon passes through: authentication, the client's allowance, and the end
// of streams that have gone quiet.
#pragma once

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
#include "store/clients.h"
#include "store/config.h"

namespace darkmatter {

// Thread-safe. Each call has a thread of its own, which sleeps while it waits for the client.
class Gate {
 public:
  Gate(const Path& party_folder, DaemonConfig config);

  // Answers one request with `handle(client)`, which gives a StatusOr<Response>.
  template <typename Response, typename Handler>
  grpc::Status Answer(grpc::ServerContext& context, Response& response, const Handler& handle) {
    Call call(*this, context);
    return call.Finish([&]() -> Status {
      DM_TRY(call.Admit());
      DM_ASSIGN(response, call.Work(handle));
      return OkStatus();
    }());
  }

  // Answers each request of a stream with `session.Handle(client, request)`, until the client has
  // done or there is an error. The session comes from `begin(allowance)`, and is told by `Sent()`
  // when a response has left.
  template <typename Request, typename Response, typename Begin>
  grpc::Status Converse(grpc::ServerContext& context,
                        grpc::ServerReaderWriter<Response, Request>& stream, const Begin& begin) {
    Call call(*this, context);
    return call.Finish([&]() -> Status {
      DM_TRY(call.Admit());
      auto session = begin(call.allowance());
      for (Request request; stream.Read(&request);) {
        DM_ASSIGN(const Response response, call.Work([&](const ClientEntry& client) {
          return session.Handle(client, std::move(request));
        }));
        if (!stream.Write(response)) break;
        if constexpr (requires { session.Sent(); }) session.Sent();
      }
      return OkStatus();
    }());
  }

  // Cancels the calls that have waited for their clients, to write or to read, for too long.
  void CancelIdleCalls();

 private:
  using Clock = std::chrono::steady_clock;

  class Call {
   public:
    Call(Gate& gate, grpc::ServerContext& context) : gate_(gate), context_(context) {}
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call();

    // Authenticates the client, and takes one of its streams.
    Status Admit();
    Allowance& allowance() { return *allowance_; }

    // The client is authenticated afresh, so that revoking it ends its open streams too.
    template <typename Handler>
    auto Work(const Handler& handle) -> decltype(handle(std::declval<const ClientEntry&>())) {
      const Stock::Loan turn = allowance_->turns.Await();
      DM_ASSIGN(const std::shared_ptr<const ClientEntry> client, Authenticate());
      waiting_since_ = Clock::time_point::max();
      auto result = handle(*client);
      waiting_since_ = Clock::now();
      return result;
    }

    // Logs an error, and puts it in gRPC's terms.
    grpc::Status Finish(const Status& status);

   private:
    friend class Gate;

    StatusOr<std::shared_ptr<const ClientEntry>> Authenticate() const;

    Gate& gate_;
    grpc::ServerContext& context_;
    std::string client_name_;
    Allowance* allowance_ = nullptr;
    Stock::Loan stream_;
    std::atomic<Clock::time_point> waiting_since_ = Clock::now();
  };

  const DaemonConfig config_;
  const ClientRegistry clients_;
  std::mutex mutex_;
  std::map<std::string, Allowance> allowances_;  // only of clients that have authenticated
  std::set<Call*> calls_;
};

}  // namespace darkmatter
