#include "server/key_watch.h"

#include <algorithm>

#include "rpc/log.h"

namespace darkmatter {
namespace {

const StoredKey* Counterpart(const KeyRing& ring, const StoredKey& key) {
  const auto found = std::ranges::find(ring.versions(), key.id(), &StoredKey::id);
  return found == ring.versions().end() ? nullptr : &*found;
}

bool SameTerms(const StoredKey& a, const StoredKey& b) {
  return a.name == b.name && a.state == b.state && a.policy == b.policy &&
         a.client_quota == b.client_quota && a.tweak_quota == b.tweak_quota;
}

void LogChange(const StoredKey& key, std::string_view change) {
  LogInfo("key", change,
          {{"key", key.name},
           {"id", ToHex(key.id())},
           {"state", Name(key.state)},
           {"clients", Name(key.policy)},
           {"client_quota", FormatQuota(key.client_quota)},
           {"tweak_quota", FormatQuota(key.tweak_quota)}});
}

}  // namespace

StatusOr<std::unique_ptr<KeyWatch>> KeyWatch::Open(const Path& server_folder) {
  auto watch = std::make_unique<KeyWatch>();
  watch->path_ = server_folder;
  DM_ASSIGN(watch->folder_, KeyFolder::Open(server_folder, [](const Status& error) {
              LogError("reload_failed",
                       fmt::format("still serving the keys as they were: {}", Message(error)));
            }));
  if (watch->folder_->Current()->versions().empty()) {
    return BadInput("{} holds no key; restore it from a backup, or run `darkmatter key new`",
                    Shown(server_folder / "keys"));
  }
  return watch;
}

std::shared_ptr<const KeyRing> KeyWatch::Current() {
  const std::lock_guard lock(mutex_);
  const std::shared_ptr<const KeyRing> before = std::exchange(logged_, folder_->Current());
  if (before == logged_) return logged_;
  for (const StoredKey& key : logged_->versions()) {
    const StoredKey* old = Counterpart(*before, key);
    if (old == nullptr || !SameTerms(*old, key)) LogChange(key, old ? "changed" : "loaded");
  }
  for (const StoredKey& key : before->versions()) {
    if (Counterpart(*logged_, key) == nullptr) LogChange(key, "removed");
  }
  return logged_;
}

}  // namespace darkmatter
