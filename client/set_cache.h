// The sets that a client has accepted, in memory and in the files cache/NAME.set of its folder.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "client/set_server.h"
#include "client/sets.h"
#include "store/set_pin.h"

namespace darkmatter {

// Thread-safe, and safe beside other processes that use the folder. Nothing on disk is trusted: a
// cached file is checked as a download is, and is fetched again if it is damaged.
class SetCache {
 public:
  SetCache(Path client_folder, Sets::Warn warn)
      : folder_(std::move(client_folder)), warn_(std::move(warn)) {}

  // As those of Sets, for a name that is well formed.
  StatusOr<std::shared_ptr<const SetFile>> Fetch(const std::string& name, SetServer& server);
  StatusOr<std::shared_ptr<const SetFile>> Load(const std::string& name, const Path& file);

 private:
  struct Entry {
    std::shared_ptr<const SetFile> set;  // the last that was accepted
    std::optional<SetPin> pin;           // which it satisfied, raised to its version
  };

  Entry Recall(const std::string& name);
  StatusOr<std::optional<SetPin>> Pin(const std::string& name);
  std::mutex& DownloadMutex(const std::string& name);

  std::shared_ptr<const SetFile> Held(const std::string& name, const std::string& checksum);
  Status Accept(const std::string& name, const std::shared_ptr<const SetFile>& set,
                std::optional<SetPin> pin);
  void WarnIfFailed(std::string_view consequence, const Status& status) const;

  const Path folder_;
  const Sets::Warn warn_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  std::map<std::string, std::mutex> downloads_;
};

}  // namespace darkmatter
