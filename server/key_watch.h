// A server's keys as they change, with an audit line for each change.
#pragma once

#include <memory>
#include <mutex>

#include "core/base/status.h"
#include "store/keys.h"

namespace darkmatter {

// Thread-safe.
class KeyWatch {
 public:
  // Fails if a key is missing or damaged, or there is none. It never makes one.
  static StatusOr<std::unique_ptr<KeyWatch>> Open(const Path& server_folder);

  // The keys now, or the last good ones while the folder is damaged.
  std::shared_ptr<const KeyRing> Current();

  // Why the folder cannot be loaded now, if it cannot.
  Status Check() const { return KeyRing::Load(path_).status(); }

 private:
  Path path_;
  std::unique_ptr<KeyFolder> folder_;
  std::mutex mutex_;
  std::shared_ptr<const KeyRing> logged_ = std::make_shared<KeyRing>();
};

}  // namespace darkmatter
