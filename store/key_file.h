// One key file: a seed, and the terms on which its key is served.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/secret.h"
#include "core/base/status.h"
#include "core/oprf/key.h"
#include "store/quota.h"

namespace darkmatter {

struct StoredKey {
  std::string name;
  std::shared_ptr<const Key> key;
  Policy policy = Policy::kChecked;
  std::optional<Quota> client_quota;  // For each client on this key. Operators are exempt.
  std::optional<Quota> tweak_quota;   // For each tweak, whoever asks.
};

// The key id is computed afresh and compared, which detects damage to the seed, suite or mode.
StatusOr<StoredKey> ParseKeyFile(std::string_view name, ByteView text);

// `seed` is the one that `stored.key` was made from.
SecretBytes FormatKeyFile(const StoredKey& stored, const Seed& seed);

}  // namespace darkmatter
