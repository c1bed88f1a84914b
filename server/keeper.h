// What all of a server's calls share: the keys, and the terms on which each client may use them.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/base/status.h"
#include "darkmatter/v1/oprf.pb.h"
#include "ledger/ledger.h"
#include "store/client_entry.h"
#include "store/config.h"
#include "store/keys.h"

namespace darkmatter {

// Thread-safe.
class Keeper {
 public:
  // Fails if a key or the ticket key is missing or damaged. It never makes one.
  static StatusOr<std::unique_ptr<Keeper>> Open(const Path& folder, const ServerConfig& config);

  const Limits& limits() const { return limits_; }
  const Seed& ticket_key() const { return *ticket_key_; }

  // The key as it is now. NotFound if there is none, and Denied if the client may not use it.
  StatusOr<StoredKey> Find(const ClientEntry& client, std::string_view reference);

  v1::KeyInfo Describe(const ClientEntry& client, const StoredKey& key) const;
  v1::ListKeysResponse List(const ClientEntry& client);

  // Charges evaluations, shared evenly among the tweaks, to every quota and to the key's count.
  Status Charge(const ClientEntry& client, const StoredKey& key,
                std::span<const std::string> tweaks, size_t evaluations);

  void RecordFalseProof(const ClientEntry& client, const StoredKey& key);

 private:
  Limits limits_;
  Guarded<Seed> ticket_key_;
  std::unique_ptr<KeyFolder> keys_;
  std::unique_ptr<Ledger> ledger_;
  std::atomic<uint64_t> false_proofs_ = 0;
};

}  // namespace darkmatter
