// A gRPC service whose methods all go through a Gate.
//
// protoc's own skeletons parse a request before they know who sent it, and parsing can make a
// message many times its size. Here a request is read only from a client that has been admitted,
// and is parsed only on its turn, once its fields have been counted.
#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/impl/service_type.h>

#include <functional>
#include <list>
#include <memory>
#include <string>
#include <utility>

#include "rpc/gate.h"

namespace darkmatter {

class Service final : public grpc::Service {
 public:
  // `name` is the full one in proto/. The gate must outlive the service.
  Service(Gate& gate, std::string name) : gate_(gate), name_(std::move(name)) {}

  const std::string& name() const { return name_; }

  // A method that answers one request with `handle(client, request)`, which gives a StatusOr.
  template <typename Request, typename Handler>
  void AddCall(std::string_view method, const Handler& handle) {
    struct Once {
      auto Handle(const ClientEntry& client, const Request& request) {
        return handler(client, request);
      }
      Handler handler;
    };
    Add<Request>(method, Gate::kOneRequest, [handle](Allowance&) { return Once{handle}; });
  }

  // A method that answers each request of a stream with `session.Handle(client, request)`. The
  // session comes from `begin(allowance)`, and may have Conversation's other members too.
  template <typename Request, typename Begin>
  void AddStream(std::string_view method, const Begin& begin) {
    Add<Request>(method, Gate::kManyRequests, begin);
  }

 private:
  template <typename Request, typename Session>
  class Adapter final : public Conversation {
   public:
    template <typename Begin>
    Adapter(const Begin& begin, Allowance& allowance, size_t most_fields)
        : session_(begin(allowance)), most_fields_(most_fields) {}

    StatusOr<grpc::ByteBuffer> Handle(const ClientEntry& client, grpc::ByteBuffer& bytes) override {
      Request request;
      DM_TRY(Parse(bytes, most_fields_, request));
      DM_ASSIGN(const auto response, session_.Handle(client, std::move(request)));
      return Serialize(response);
    }

    void Sent() override {
      if constexpr (requires { session_.Sent(); }) session_.Sent();
    }

    bool mid_batch() const override {
      if constexpr (requires { session_.mid_batch(); }) return session_.mid_batch();
      return false;
    }

   private:
    Session session_;
    const size_t most_fields_;
  };

  template <typename Request, typename Begin>
  void Add(std::string_view method, Gate::Requests requests, const Begin& begin) {
    // The most fields are those of a Bind, with a tweak for each evaluation.
    const size_t most_fields = gate_.limits().lot_evaluations + 256;
    AddBytes(method, requests, [begin, most_fields](Allowance& allowance) {
      using Session = decltype(begin(allowance));
      return std::make_unique<Adapter<Request, Session>>(begin, allowance, most_fields);
    });
  }

  void AddBytes(std::string_view method, Gate::Requests requests, Gate::Begin begin);

  // BadInput for bytes that are not such a message, or have more fields than that. It empties them.
  static Status Parse(grpc::ByteBuffer& bytes, size_t most_fields,
                      google::protobuf::Message& message);
  static grpc::ByteBuffer Serialize(const google::protobuf::Message& message);

  Gate& gate_;
  const std::string name_;
  std::list<std::string> paths_;  // gRPC keeps pointers into these
};

}  // namespace darkmatter
