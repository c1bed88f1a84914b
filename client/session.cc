#include "client/session.h"

#include <algorithm>

#include "client/one_server_session.h"
#include "client/rfc9497_session.h"
#include "core/algebra/bits.h"
#include "rpc/messages.h"
#include "store/pins.h"

namespace darkmatter {
namespace {

StatusOr<KeyInfo> ReadOpened(const v1::Opened& opened, const KeyReference& reference) {
  DM_ASSIGN(KeyInfo key, ReadKeyInfo(opened.key()));
  if ((!reference.name.empty() && reference.name != key.name) ||
      (reference.id && reference.id != key.id)) {
    return Refused("it opened another key than the one asked for");
  }
  return key;
}

// Proofs mean nothing under a public key that the server chooses, and a server that could claim a
// mode without proofs would never need to give one.
Status CheckPin(const Path& folder, const KeyInfo& key, ByteView public_key) {
  DM_ASSIGN(const std::optional<Pin> pin, LoadPin(folder, key.name));
  if (pin && (pin->mode != key.mode || !SecretsEqual(pin->public_key, public_key))) {
    return Denied("the server's key {} is not the one pinned in {}", key.name,
                  Shown(folder / "pins"));
  }
  if (!pin && key.mode != rfc9497::Mode::kOprf) {
    return Refused(
        "key {0} proves its answers, and this client has not pinned it; run the "
        "`darkmatter key pin {0}` command that `key list` prints on the server",
        key.name);
  }
  return OkStatus();
}

}  // namespace

StatusOr<KeyInfo> ReadKeyInfo(const v1::KeyInfo& info) {
  KeyInfo key;
  DM_ASSIGN(key.name, ParseName(info.name()));
  DM_TRY(ExpectSize(info.id(), key.id.size(), "key id"));
  std::ranges::copy(info.id(), key.id.begin());
  DM_ASSIGN(key.suite, FromProto(info.suite()));
  DM_ASSIGN(key.policy, FromProto(info.policy()));
  if (key.suite == Suite::kRistretto255) {
    DM_ASSIGN(key.mode, FromProto(info.mode()));
  }
  return key;
}

StatusOr<std::unique_ptr<Session>> Session::Open(const Profile& profile,
                                                 const KeyReference& reference) {
  Opening opening = {.reference = reference, .connection = Connection(profile.server)};
  opening.stream = opening.connection.Open("/darkmatter.v1.Oprf/Evaluate");
  v1::EvaluateRequest request;
  request.mutable_open()->set_key(reference.name +
                                  (reference.id ? "@" + ToHex(*reference.id) : ""));
  opening.stream->Send(request);
  v1::EvaluateResponse response;
  DM_TRY(opening.stream->Receive(response));

  opening.opened = response.opened();
  StatusOr<KeyInfo> key = ReadOpened(opening.opened, reference);
  DM_TRY(profile.server.Blame(key.status()));
  opening.key = *std::move(key);
  DM_TRY(CheckPin(profile.folder, opening.key, opening.opened.key().public_key()));

  if (opening.key.suite == Suite::kRistretto255) return NewRfc9497Session(std::move(opening));
  return NewOneServerSession(profile, std::move(opening));
}

Pace Session::PaceWithinQuotas(size_t batch, size_t tweaks) const {
  const v1::KeyInfo& info = opening_.opened.key();
  Pace pace;
  pace.batch = std::max<size_t>(1, std::min<size_t>(batch, info.max_evaluations()));
  pace.per_tweak = std::clamp<size_t>(info.max_evaluations_per_tweak(), 1, pace.batch);
  pace.tweaks = std::clamp<size_t>(tweaks, 1, pace.batch);
  return pace;
}

StatusOr<v1::EvaluateResponse> Session::Exchange(const v1::EvaluateRequest& request) {
  opening_.stream->Send(request);
  v1::EvaluateResponse response;
  DM_TRY(opening_.stream->Receive(response));
  return response;
}

}  // namespace darkmatter
