#include "rpc/listener.h"

#include <google/protobuf/wrappers.pb.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <csignal>
#include <cstdio>
#include <functional>
#include <utility>

// Asio needs <utility> before it.
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

#include "core/kernels/level.h"
#include "rpc/connection.h"
#include "rpc/gate.h"
#include "rpc/log.h"

namespace darkmatter {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;

std::shared_ptr<grpc::ServerCredentials> Credentials(TlsMode mode, const TlsFiles& files) {
  if (mode == TlsMode::kOff) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(
      mode == TlsMode::kMutual ? GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY
                               : GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE);
  options.pem_root_certs = files.ca;
  options.pem_key_cert_pairs.push_back({ByteView(files.key).ToString(), files.certificate});
  auto credentials = grpc::SslServerCredentials(options);
  Wipe(options.pem_key_cert_pairs[0].private_key);
  return credentials;
}

// gRPC does not say why it could not listen, and carries on if it gets any one of a name's
// addresses. So each is tried first.
Status TryToBind(asio::io_context& events, const Address& address) {
  using asio::ip::tcp;
  boost::system::error_code error;
  const auto endpoints =
      tcp::resolver(events).resolve(address.host, std::to_string(address.port), error);
  for (auto entry = endpoints.begin(); entry != endpoints.end() && !error; ++entry) {
    tcp::acceptor acceptor(events);
    if (acceptor.open(entry->endpoint().protocol(), error)) break;
    acceptor.set_option(tcp::acceptor::reuse_address(true));
    if (acceptor.bind(entry->endpoint(), error)) break;
  }
  if (!error) return OkStatus();
  return Unavailable("cannot listen on {}: {}; free the port, or change listen in config.toml",
                     address.ToString(), error.message());
}

}  // namespace

StatusOr<Listener> Listener::Create(const Path& party_folder, const DaemonConfig& config,
                                    const DaemonFlags& flags) {
  Listener listener;
  listener.config_ = config;
  DM_ASSIGN(listener.address_, ParseAddress(flags.listen.empty() ? config.listen : flags.listen));
  if (config.tls != TlsMode::kOff) {
    DM_ASSIGN(listener.files_, LoadTlsFiles(party_folder));
  } else if (!IsLoopback(listener.address_.host) && !flags.allow_insecure && !flags.check) {
    return BadInput(
        "tls = \"off\" on {} would put tokens on the network in the clear; turn TLS on, or pass "
        "--allow-insecure if something else protects the link",
        listener.address_.ToString());
  }
  return listener;
}

Status Listener::Serve(Gate& gate, const std::vector<grpc::Service*>& services) const {
  asio::io_context events;
  asio::signal_set signals(events, SIGINT, SIGTERM);
  std::signal(SIGPIPE, SIG_IGN);
  DM_TRY(TryToBind(events, address_));

  grpc::EnableDefaultHealthCheckService(true);
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address_.ToString(), Credentials(config_.tls, files_));
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);  // or two daemons would share a port
  builder.SetMaxReceiveMessageSize(static_cast<int>(config_.limits.message_bytes));
  for (grpc::Service* service : services) builder.RegisterService(service);
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server) return Unavailable("cannot listen on {}", address_.ToString());

  LogInfo(fmt::format("listening on {} (tls: {}, simd: {})", address_.ToString(), Name(config_.tls),
                      Name(ActiveSimdLevel())));
  std::puts("ready");
  std::fflush(stdout);

  asio::steady_timer timer(events);
  std::function<void(const boost::system::error_code&)> sweep = [&](const auto& /*never*/) {
    gate.CancelIdleCalls();
    timer.expires_after(500ms);
    timer.async_wait(sweep);
  };
  sweep({});
  signals.async_wait([&](const auto& /*never*/, int /*signal*/) { events.stop(); });
  events.run();

  LogInfo("stopping");
  server->Shutdown(std::chrono::system_clock::now() + 500ms);  // and then cancels what is left
  return OkStatus();
}

Status Listener::Check() const {
  // A daemon's certificate always names loopback.
  const bool everywhere = address_.host == "0.0.0.0" || address_.host == "::";
  const Address address = everywhere ? Address{"127.0.0.1", address_.port} : address_;
  const Endpoint endpoint = {"daemon", address.ToString(), config_.tls, files_};

  // These have the wire form of grpc.health.v1's request and response, where 1 is SERVING.
  const google::protobuf::StringValue request;
  google::protobuf::Int32Value response;
  DM_TRY(Connection(endpoint).Call("/grpc.health.v1.Health/Check", request, response));
  return response.value() == 1 ? OkStatus() : endpoint.Blame(Unavailable("it is not serving"));
}

}  // namespace darkmatter
