// A server's keys, for those who use them. KeyEditor changes them.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "store/files.h"
#include "store/names.h"
#include "store/stored_key.h"

namespace darkmatter {

// The keys as they were at one moment. Immutable.
class KeyRing {
 public:
  // It fails as LoadKeyFiles does.
  static StatusOr<KeyRing> Load(const Path& server_folder);

  // The active version of each key, in order of name.
  const std::vector<StoredKey>& keys() const { return active_; }

  // Every version, retired ones too, in order of name and then of age.
  const std::vector<StoredKey>& versions() const { return versions_; }

  // The active version for NAME, and that very one for NAME@ID or @ID. It lives as long as the
  // ring. NotFound if there is none or it is retired, and BadInput if the reference is malformed.
  StatusOr<const StoredKey*> Find(std::string_view reference) const;

 private:
  std::vector<StoredKey> active_;
  std::vector<StoredKey> versions_;
};

// Follows a server's folder as it changes. Thread-safe.
class KeyFolder {
 public:
  using ErrorHandler = std::function<void(const Status&)>;

  // Fails as KeyRing::Load does. `on_error` hears once of each later failure to reload, and must
  // not call back into this object.
  static StatusOr<std::unique_ptr<KeyFolder>> Open(const Path& server_folder,
                                                   ErrorHandler on_error = {});

  // The keys now, or the last good ring while the folder is damaged. It costs a listing of the
  // folder and a stat of each file.
  std::shared_ptr<const KeyRing> Current();

 private:
  using Stamps = std::vector<std::pair<std::string, std::optional<FileStamp>>>;

  KeyFolder(Path server_folder, ErrorHandler on_error);
  Status Refresh();

  const Path server_folder_;
  const ErrorHandler on_error_;
  std::mutex mutex_;
  Stamps stamps_;
  std::shared_ptr<const KeyRing> ring_;
  Status last_error_;
};

}  // namespace darkmatter
