#include "client/client.h"

#include <algorithm>
#include <atomic>

#include "client/lot_supply.h"
#include "client/session_pool.h"
#include "rpc/process.h"

namespace darkmatter {
namespace {

class Remote final : public Evaluator {
 public:
  Remote(const KeyInfo& key, const Pace& pace, SessionPool& sessions, std::chrono::seconds patience)
      : Evaluator(key, pace),
        sessions_(sessions),
        reference_{key.name, key.id},
        patience_(patience) {}

 private:
  StatusOr<Outputs> EvaluateBatch(const Batch& batch) override {
    Outputs outputs;
    const std::chrono::seconds patience = answered_ ? patience_ : std::chrono::seconds(0);
    DM_TRY(sessions_.Run(reference_, patience, [&](Session& session) -> Status {
      DM_ASSIGN(outputs, session.Evaluate(batch));
      return OkStatus();
    }));
    answered_ = true;
    return outputs;
  }

  SessionPool& sessions_;
  const KeyReference reference_;
  const std::chrono::seconds patience_;
  std::atomic<bool> answered_ = false;
};

// Each stream spends much of its time waiting for the daemons, so there are two to a core.
size_t Workers(const ClientConfig& config) {
  return config.streams > 0 ? config.streams : std::min<size_t>(2 * CoreCount(), 16);
}

}  // namespace

Client::Client(std::unique_ptr<const Profile> profile)
    : profile_(std::move(profile)),
      sessions_(std::make_unique<SessionPool>(
          [this](const KeyReference& key) { return Session::Open(*profile_, key); },
          profile_->config.timeout)) {}

Client::~Client() = default;

StatusOr<std::unique_ptr<Client>> Client::Create(const std::filesystem::path& client_folder) {
  DM_ASSIGN(Profile profile, Profile::Load(client_folder));
  return std::unique_ptr<Client>(new Client(std::make_unique<Profile>(std::move(profile))));
}

const std::string& Client::name() const { return profile_->client_name; }
const ClientConfig& Client::config() const { return profile_->config; }

StatusOr<std::unique_ptr<Evaluator>> Client::Open(std::string_view key) {
  DM_ASSIGN(const KeyReference reference, ParseKeyReference(key));
  std::unique_ptr<Evaluator> evaluator;
  DM_TRY(sessions_->Run(reference, {}, [&](Session& session) {
    Pace pace = session.pace();
    pace.workers = Workers(config());
    evaluator = std::make_unique<Remote>(session.key(), pace, *sessions_, config().retry);
    return OkStatus();
  }));
  return evaluator;
}

StatusOr<Outputs> Client::Evaluate(std::string_view key, const Batch& batch) {
  DM_ASSIGN(const std::unique_ptr<Evaluator> evaluator, Open(key));
  return evaluator->Evaluate(batch);
}

StatusOr<std::vector<KeyInfo>> Client::ListKeys() const {
  const Endpoint& server = profile_->server;
  v1::ListKeysResponse response;
  DM_TRY(Connection(server).Call("/darkmatter.v1.Oprf/ListKeys", v1::ListKeysRequest(), response));
  std::vector<KeyInfo> keys;
  for (const v1::KeyInfo& info : response.keys()) {
    StatusOr<KeyInfo> key = ReadKeyInfo(info);
    DM_TRY(server.Blame(key.status()));
    keys.push_back(*std::move(key));
  }
  return keys;
}

Status Client::CheckDealer() const { return LotSupply::Open(*profile_, {}).status(); }

}  // namespace darkmatter
