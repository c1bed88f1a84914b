#include "client/passwords.h"

#include <algorithm>
#include <map>

namespace darkmatter {
namespace {

// The keys of one record. They are opened before Argon2id runs, so that a failure comes quickly.
class PasswordKeys {
 public:
  explicit PasswordKeys(Client& client) : client_(client) {}

  StatusOr<KeyId> Open(std::string_view reference) {
    DM_ASSIGN(std::unique_ptr<Evaluator> evaluator, client_.Open(reference));
    const KeyInfo key = evaluator->key();
    if (std::ranges::count(client_.config().password_keys, key.name) == 0) {
      return Denied(
          "key {} is not for passwords; if it should be, add it to password_keys in the "
          "client's config.toml",
          key.name);
    }
    if (const Status tweakable = key.ValidateTweak("salt"); !tweakable.ok()) {
      return Refused("a password key needs tweaks, and {}", Message(tweakable));
    }
    evaluators_[key.id] = std::move(evaluator);
    return key.id;
  }

  StatusOr<SecretBytes> operator()(const KeyId& id, const std::string& tweak,
                                   ByteView input) const {
    DM_ASSIGN(Outputs outputs, evaluators_.at(id)->Evaluate({{&tweak, 1}, {&input, 1}}));
    return std::move(outputs.bytes);
  }

 private:
  Client& client_;
  std::map<KeyId, std::unique_ptr<Evaluator>> evaluators_;
};

}  // namespace

StatusOr<std::string> HashPassword(Client& client, std::string_view key, ByteView password,
                                   std::optional<std::string_view> user) {
  PasswordKeys keys(client);
  DM_ASSIGN(const KeyId id, keys.Open(key));
  const Argon2Cost cost = {client.config().argon2_memory_kib, client.config().argon2_passes};
  DM_ASSIGN(const PasswordRecord record, HashPassword(password, user, cost, id, std::cref(keys)));
  return record.ToString();
}

StatusOr<bool> VerifyPassword(Client& client, const PasswordRecord& record, ByteView password,
                              std::optional<std::string_view> user) {
  PasswordKeys keys(client);
  for (const PasswordRecord::Layer& layer : record.layers) {
    DM_TRY(keys.Open("@" + ToHex(layer.key_id)).status());
  }
  return VerifyPassword(record, password, user, std::cref(keys));
}

}  // namespace darkmatter
