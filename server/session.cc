#include "server/session.h"

#include <algorithm>
#include <utility>

#include "rpc/messages.h"

namespace darkmatter {

StatusOr<v1::EvaluateResponse> ServerSession::Handle(const ClientEntry& client,
                                                     v1::EvaluateRequest request) {
  v1::EvaluateResponse response;
  if (request.has_open() && !key_) {
    DM_ASSIGN(*response.mutable_opened(), Open(client, request.open()));
  } else if (request.has_bind() && key_) {
    DM_ASSIGN(*response.mutable_bound(), Bind(client, std::move(*request.mutable_bind())));
  } else if (request.has_query() && !bound_.empty()) {
    DM_ASSIGN(*response.mutable_answer(), Answer(client, std::move(*request.mutable_query())));
  } else {
    return Refused("message out of order: a stream is Open, then one Query after each Bind");
  }
  return response;
}

StatusOr<v1::Opened> ServerSession::Open(const ClientEntry& client, const v1::Open& open) {
  DM_ASSIGN(key_, keeper_.Find(client, open.key()));
  reference_ = open.key();
  v1::Opened opened;
  *opened.mutable_key() = keeper_.Describe(client, *key_);
  opened.add_nonces(tickets_.nonce());
  *opened.mutable_limits() = ToProto(keeper_.limits());
  return opened;
}

StatusOr<v1::Bound> ServerSession::Bind(const ClientEntry& client, v1::Bind bind) {
  // The key's terms, or the client's rights, may have changed since the stream was opened.
  DM_ASSIGN(const StoredKey current, keeper_.Find(client, reference_));
  if (current.key->id() != key_->key->id() || current.policy != key_->policy) {
    return Unavailable("key {} has changed; open a new stream", current.name);
  }
  const DarkMatterKey* key = key_->key->dark_matter();
  if (key == nullptr) return Refused("a ristretto255 key is served by BlindEvaluate");
  if (bind.tickets_size() != 1) return BadInput("a Bind takes one ticket for each server");

  DM_ASSIGN(const OpenTicket ticket,
            tickets_.Take(bind.tickets(0),
                          {client.name, key_->key->suite(), key_->policy, v1::FLOW_ONE_SERVER}));
  DM_TRY(ExpectSize(ticket.part, sizeof(Seed), "ticket's seed"));
  DM_TRY(CheckLotSize(keeper_.limits(), ticket.spec.evaluations()));
  DM_ASSIGN(Stock::Loan loan, allowance_.lots.Borrow());

  Seed seed;
  std::ranges::copy(ticket.part, seed.begin());
  ServerBatch batch(*key, ServerLot(ticket.spec, seed));
  const BindMessage message = FromProto(std::move(bind));
  DM_ASSIGN(BoundMessage bound, batch.Bind(message));
  DM_TRY(keeper_.Charge(client, current, message.tweaks, message.evaluations));
  bound_.push_back({std::move(loan), std::move(batch)});
  return ToProto(std::move(bound));
}

StatusOr<v1::Answer> ServerSession::Answer(const ClientEntry& client, v1::Query query) {
  BoundLot lot = std::move(bound_.front());
  bound_.pop_front();
  StatusOr<AnswerMessage> answer = lot.batch.Answer(FromProto(std::move(query)));
  if (answer.status().code() == Denied.code) keeper_.RecordFalseProof(client, *key_);
  DM_TRY(answer.status());
  return ToProto(*std::move(answer));
}

}  // namespace darkmatter
