#include "rpc/gate.h"

#include <google/protobuf/unknown_field_set.h>
#include <grpc/grpc_security_constants.h>

#include "rpc/connection.h"
#include "rpc/log.h"
#include "rpc/metrics.h"

namespace darkmatter {
namespace {

// While draining, long enough for a client to have read its last response.
constexpr std::chrono::milliseconds kLastWords(100);

constexpr int kMarkField = google::protobuf::FieldDescriptor::kMaxNumber;

std::string_view View(grpc::string_ref text) { return {text.data(), text.size()}; }

std::string_view Header(const grpc::ServerContext& context, const char* name) {
  const auto header = context.client_metadata().find(name);
  return header == context.client_metadata().end() ? "" : View(header->second);
}

StatusOr<Credentials> ReadCredentials(const grpc::ServerContext& context, TlsMode tls) {
  constexpr std::string_view kScheme = "Bearer ";
  const std::string_view authorization = Header(context, "authorization");
  if (!authorization.starts_with(kScheme)) {
    return Unauthenticated("the call has no \"authorization: Bearer NAME.TOKEN\" metadata");
  }
  Credentials credentials = {authorization.substr(kScheme.size()),
                             Header(context, kOnBehalfOfHeader)};
  if (tls == TlsMode::kMutual) {
    const auto peer = context.auth_context();
    const auto names = peer->FindPropertyValues(GRPC_X509_CN_PROPERTY_NAME);
    credentials.certificate_name = names.size() == 1 ? View(names[0]) : "";
  }
  return credentials;
}

}  // namespace

const Status Gate::kDrained = Unavailable("it is shutting down");

void Gate::MarkUnread(google::protobuf::Message& request) {
  request.GetReflection()->MutableUnknownFields(&request)->AddVarint(kMarkField, 0);
}

Status Gate::WhyUnread(const google::protobuf::Message& request) {
  const auto& fields = request.GetReflection()->GetUnknownFields(request);
  if (!fields.empty() && fields.field(0).number() == kMarkField) return OkStatus();
  return BadInput("the message is not a valid {}", request.GetTypeName());
}

size_t Gate::Sweep() {
  const Clock::time_point now = Clock::now();
  const std::lock_guard lock(mutex_);
  for (Call* call : calls_) {
    const Clock::duration patience =
        draining_ && call->resting_ ? Clock::duration(kLastWords) : config_.limits.idle;
    if (call->waiting_since_.load() < now - patience) call->context_.TryCancel();
  }
  size_t lots = 0;
  for (const auto& [client, allowance] : allowances_) lots += allowance.lots.lent();
  metrics::SetLoad(calls_.size(), lots);
  return calls_.size();
}

Gate::Call::Call(Gate& gate, grpc::ServerContext& context, std::string_view response_name)
    : gate_(gate),
      context_(context),
      method_(response_name.substr(0, response_name.rfind("Response"))) {}

Gate::Call::~Call() {
  const std::lock_guard lock(gate_.mutex_);
  gate_.calls_.erase(this);
}

Status Gate::Call::Admit() {
  DM_ASSIGN(credentials_, ReadCredentials(context_, gate_.config_.tls));
  DM_ASSIGN(const std::shared_ptr<const ClientEntry> client, gate_.authenticate_(credentials_));
  client_name_ = client->name;
  const std::lock_guard lock(gate_.mutex_);
  allowance_ = &gate_.allowances_.try_emplace(client_name_, gate_.config_.limits).first->second;
  DM_ASSIGN(stream_, allowance_->streams.Borrow());
  gate_.calls_.insert(this);
  return OkStatus();
}

Gate::Clock::time_point Gate::Call::BeginWork() {
  waiting_since_ = Clock::time_point::max();
  resting_ = false;
  return Clock::now();
}

void Gate::Call::EndWork(Clock::time_point start) {
  const Clock::time_point now = Clock::now();
  waiting_since_ = now;
  metrics::TimeRequest(method_, now - start);
}

bool Gate::Call::Rest() {
  resting_ = true;
  return !gate_.draining_;
}

grpc::Status Gate::Call::Finish(const Status& status) {
  if (status.ok()) return grpc::Status::OK;
  if (status != kDrained) {
    metrics::CountRefusal(status);
    LogWarning("refusal", Message(status),
               {{"reason", metrics::Reason(status)},
                {"method", method_},
                {"client", client_name_},
                {"peer", context_.peer()}});
  }
  if (const auto wait = QuotaWait(status)) {
    context_.AddTrailingMetadata(kRetryAfterTrailer, std::to_string(wait->count()));
  }
  return {static_cast<grpc::StatusCode>(status.code()), std::string(Message(status))};
}

}  // namespace darkmatter
