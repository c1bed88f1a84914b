#include "rpc/listener.h"

#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <algorithm>
#include <utility>

// Asio needs <utility> before it.
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "core/kernels/level.h"
#include "rpc/connection.h"
#include "rpc/log.h"
#include "rpc/metrics.h"
#include "rpc/reflection.h"
#include "rpc/server_tls.h"

namespace darkmatter {
namespace {

// Each call has a thread. Past this many, from all clients, gRPC answers RESOURCE_EXHAUSTED.
constexpr int kMostThreads = 8192;

// For what gRPC has read ahead, which by default has no bound. As this fills, gRPC shrinks its
// flow-control windows, and at last cancels calls.
size_t BufferBytes(const Limits& limits) {
  return std::max(size_t{1} << 30, 64 * limits.message_bytes);
}

// gRPC does not say why it could not listen, and carries on if it gets any one of a name's
// addresses. So each is tried first.
Status TryToBind(const Address& address) {
  using boost::asio::ip::tcp;
  boost::asio::io_context events;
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

void SetLimits(grpc::ServerBuilder& builder, const Limits& limits) {
  builder.SetMaxReceiveMessageSize(static_cast<int>(limits.message_bytes));
  builder.SetResourceQuota(
      grpc::ResourceQuota().SetMaxThreads(kMostThreads).Resize(BufferBytes(limits)));
  // A compressed message could be far larger than the limit once it is expanded.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);

  // Connections that never shake hands, or that nobody uses any more, are closed.
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 20'000);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS,
                             static_cast<int>(std::chrono::milliseconds(limits.idle).count()));
  // By default gRPC hangs up on a client or a proxy that pings more often than every 5 minutes.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 1000);
}

}  // namespace

StatusOr<std::unique_ptr<Listener>> Listener::Create(const Path& party_folder,
                                                     const DaemonConfig& config,
                                                     const DaemonFlags& flags) {
  auto listener = std::make_unique<Listener>();
  listener->folder_ = party_folder;
  listener->config_ = config;
  DM_ASSIGN(listener->address_, ParseAddress(flags.listen.empty() ? config.listen : flags.listen));
  if (config.tls == TlsMode::kOff && !IsLoopback(listener->address_.host) &&
      !flags.allow_insecure && !flags.check) {
    return BadInput(
        "tls = \"off\" on {} would put tokens on the network in the clear; turn TLS on, or pass "
        "--allow-insecure if something else protects the link",
        listener->address_.ToString());
  }
  DM_TRY(listener->LoadTls());
  listener->credentials_ = ServerCredentials(config.tls, listener->files_);
  return listener;
}

Status Listener::LoadTls() {
  TlsFiles files;
  if (config_.tls != TlsMode::kOff) {
    DM_ASSIGN(files, LoadTlsFiles(folder_));
    DM_ASSIGN(const auto expiry, CertificateExpiry(files.certificate + files.ca));
    metrics::SetCertificateExpiry(expiry);
  }
  files_.Set(std::move(files));
  return OkStatus();
}

StatusOr<std::unique_ptr<grpc::Server>> Listener::Start(const std::vector<grpc::Service*>& services,
                                                        Reflection& reflection) const {
  DM_TRY(TryToBind(address_));
  grpc::EnableDefaultHealthCheckService(true);
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address_.ToString(), credentials_);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);  // or two daemons would share a port
  SetLimits(builder, config_.limits);
  for (grpc::Service* service : services) builder.RegisterService(service);
  reflection.AddTo(builder);
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server) return Unavailable("cannot listen on {}", address_.ToString());
  server->GetHealthCheckService()->SetServingStatus(false);  // gRPC begins by saying that it is

  LogInfo("start", "listening",
          {{"address", address_.ToString()},
           {"tls", Name(config_.tls)},
           {"simd", Name(ActiveSimdLevel())}});
  return server;
}

Status Listener::Check() const {
  // A daemon's certificate always names loopback.
  const bool everywhere = address_.host == "0.0.0.0" || address_.host == "::";
  const Address address = everywhere ? Address{"127.0.0.1", address_.port} : address_;
  const Endpoint endpoint = {"daemon", address.ToString(), config_.tls, *files_.Get()};
  return Connection(endpoint).CheckHealth();
}

}  // namespace darkmatter
