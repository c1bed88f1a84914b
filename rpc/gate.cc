#include "rpc/gate.h"

#include <grpc/grpc_security_constants.h>

#include "rpc/connection.h"
#include "rpc/log.h"

namespace darkmatter {
namespace {

std::string_view View(grpc::string_ref text) { return {text.data(), text.size()}; }

}  // namespace

Gate::Gate(const Path& party_folder, DaemonConfig config)
    : config_(std::move(config)), clients_(party_folder) {}

void Gate::CancelIdleCalls() {
  const Clock::time_point oldest = Clock::now() - config_.limits.idle;
  const std::lock_guard lock(mutex_);
  for (Call* call : calls_) {
    if (call->waiting_since_.load() < oldest) call->context_.TryCancel();
  }
}

Gate::Call::~Call() {
  const std::lock_guard lock(gate_.mutex_);
  gate_.calls_.erase(this);
}

StatusOr<std::shared_ptr<const ClientEntry>> Gate::Call::Authenticate() const {
  constexpr std::string_view kScheme = "Bearer ";
  const auto header = context_.client_metadata().find("authorization");
  if (header == context_.client_metadata().end() || !View(header->second).starts_with(kScheme)) {
    return Unauthenticated("the call has no \"authorization: Bearer NAME.TOKEN\" metadata");
  }
  return gate_.clients_.Authenticate(View(header->second).substr(kScheme.size()));
}

Status Gate::Call::Admit() {
  DM_ASSIGN(const std::shared_ptr<const ClientEntry> client, Authenticate());
  client_name_ = client->name;
  if (gate_.config_.tls == TlsMode::kMutual) {
    const auto names = context_.auth_context()->FindPropertyValues(GRPC_X509_CN_PROPERTY_NAME);
    if (names.size() != 1 || View(names[0]) != client_name_) {
      return Unauthenticated("the TLS certificate is not that of client {}", client_name_);
    }
  }
  const std::lock_guard lock(gate_.mutex_);
  allowance_ = &gate_.allowances_.try_emplace(client_name_, gate_.config_.limits).first->second;
  DM_ASSIGN(stream_, allowance_->streams.Borrow());
  gate_.calls_.insert(this);
  return OkStatus();
}

grpc::Status Gate::Call::Finish(const Status& status) {
  if (status.ok()) return grpc::Status::OK;
  LogWarning(fmt::format("refused {} at {}: {}",
                         client_name_.empty() ? "an unknown client" : "client " + client_name_,
                         context_.peer(), Message(status)));
  if (const auto wait = QuotaWait(status)) {
    context_.AddTrailingMetadata(kRetryAfterTrailer, std::to_string(wait->count()));
  }
  return {static_cast<grpc::StatusCode>(status.code()), std::string(Message(status))};
}

}  // namespace darkmatter
