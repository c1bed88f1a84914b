#include "server/keeper.h"

#include <algorithm>

#include "core/rfc9497/server.h"
#include "rpc/log.h"
#include "rpc/messages.h"
#include "store/ticket_key.h"

namespace darkmatter {
namespace {

std::optional<Quota> ClientKeyQuota(const ClientEntry& client, const StoredKey& key) {
  return client.is_operator ? std::nullopt : key.client_quota;
}

uint64_t WithinBurst(uint64_t evaluations, const std::optional<Quota>& quota) {
  return quota ? std::min(evaluations, quota->burst) : evaluations;
}

}  // namespace

StatusOr<std::unique_ptr<Keeper>> Keeper::Open(const Path& folder, const ServerConfig& config) {
  auto keeper = std::make_unique<Keeper>();
  keeper->limits_ = config.limits;
  DM_ASSIGN(keeper->ticket_key_, LoadTicketKey(folder));
  DM_ASSIGN(keeper->keys_, KeyFolder::Open(folder, [](const Status& error) {
              LogError("reload_failed",
                       fmt::format("still serving the keys as they were: {}", Message(error)));
            }));
  if (keeper->keys_->Current()->keys().empty()) {
    return BadInput("{} holds no key; restore it from a backup, or run `darkmatter key new`",
                    (folder / "keys").string());
  }
  DM_ASSIGN(keeper->ledger_, Ledger::Open({.redis_url = config.redis.value_or(""),
                                           .state_dir = config.state_dir,
                                           .tweaks_per_client = config.max_tweaks,
                                           .warn = [](const std::string& message) {
                                             LogWarning("key_wearing_out", message);
                                           }}));
  return keeper;
}

StatusOr<StoredKey> Keeper::Find(const ClientEntry& client, std::string_view reference) {
  const std::shared_ptr<const KeyRing> ring = keys_->Current();
  DM_ASSIGN(const StoredKey* key, ring->Find(reference));
  if (!client.MayUse(key->name)) {
    return Denied("client {} may not use key {}; `darkmatter client add --key` grants that",
                  client.name, key->name);
  }
  return *key;
}

v1::KeyInfo Keeper::Describe(const ClientEntry& client, const StoredKey& key) const {
  v1::KeyInfo info;
  info.set_name(key.name);
  info.set_id(ByteView(key.key->id()).ToString());
  info.set_suite(ToProto(key.key->suite()));
  info.set_policy(ToProto(key.policy));
  uint64_t most = limits_.lot_evaluations;
  if (const rfc9497::Server* ristretto = key.key->ristretto()) {
    info.set_mode(ToProto(ristretto->mode()));
    info.set_public_key(ristretto->public_key().ToString());
    most = std::min(most, kMaxBlindedElements);
  }
  most = WithinBurst(WithinBurst(most, client.quota), ClientKeyQuota(client, key));
  info.set_max_evaluations(most);
  info.set_max_evaluations_per_tweak(WithinBurst(most, key.tweak_quota));
  return info;
}

v1::ListKeysResponse Keeper::List(const ClientEntry& client) {
  v1::ListKeysResponse list;
  const std::shared_ptr<const KeyRing> ring = keys_->Current();
  for (const StoredKey& key : ring->keys()) {
    if (client.MayUse(key.name)) *list.add_keys() = Describe(client, key);
  }
  return list;
}

Status Keeper::Charge(const ClientEntry& client, const StoredKey& key,
                      std::span<const std::string> tweaks, size_t evaluations) {
  Usage usage = {.client = client.name,
                 .key_name = key.name,
                 .key_id = key.key->id(),
                 .evaluations = evaluations,
                 .client_quota = client.quota,
                 .client_key_quota = ClientKeyQuota(client, key),
                 .tweak_quota = key.tweak_quota};
  for (const std::string& tweak : tweaks) {
    usage.tweaks.push_back({tweak, evaluations / tweaks.size()});
  }
  return ledger_->Charge(usage);
}

void Keeper::RecordFalseProof(const ClientEntry& client, const StoredKey& key) {
  LogError("failed_proof",
           fmt::format("client {} sent a false proof for key {}, and may be after the key "
                       "(false proofs since the start: {})",
                       client.name, key.name, ++false_proofs_));
}

}  // namespace darkmatter
