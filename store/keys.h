// A server's keys: the files keys/NAME.key, and an index of them that makes a lost one an error.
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
#include "store/key_file.h"
#include "store/names.h"

namespace darkmatter {

// The keys as they were at one moment. Immutable.
class KeyRing {
 public:
  // BadInput if a file is damaged, a key that the index lists is gone or replaced, or two keys have
  // one id. A key file that the index lacks is loaded.
  static StatusOr<KeyRing> Load(const Path& server_folder);

  // In order of name.
  const std::vector<StoredKey>& keys() const { return keys_; }

  // The key that NAME, NAME@ID or @ID means, which lives as long as the ring. NotFound if there is
  // none, and BadInput if the reference is malformed.
  StatusOr<const StoredKey*> Find(std::string_view reference) const;

 private:
  std::vector<StoredKey> keys_;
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

// Makes keys/ with an empty index.
Status CreateKeyFolder(const Path& server_folder);

// Writes the key file and then the index, under a lock; `seed` is the one that `stored.key` was
// made from. BadInput if the name or the id is in use, or if the keys already there do not load.
Status AddKey(const Path& server_folder, const StoredKey& stored, const Seed& seed);

// The name and id of each key in an index.
StatusOr<std::vector<KeyReference>> ParseKeyIndex(ByteView text);

}  // namespace darkmatter
