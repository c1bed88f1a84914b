#include "store/keys.h"

#include "store/key_index.h"

namespace darkmatter {

StatusOr<KeyRing> KeyRing::Load(const Path& server_folder) {
  DM_ASSIGN(const std::vector<KeyFile> files, LoadKeyFiles(server_folder));
  KeyRing ring;
  for (const KeyFile& file : files) {
    for (const KeyVersion& version : file.versions) ring.versions_.push_back(file.Stored(version));
    if (const KeyVersion* active = file.Active()) ring.active_.push_back(file.Stored(*active));
  }
  return ring;
}

StatusOr<const StoredKey*> KeyRing::Find(std::string_view reference) const {
  DM_ASSIGN(const KeyReference wanted, ParseKeyReference(reference));
  bool name_is_known = false;
  for (const StoredKey& stored : versions_) {
    if (!wanted.name.empty() && wanted.name != stored.name) continue;
    name_is_known = true;
    if (wanted.id ? wanted.id != stored.id() : stored.state != KeyState::kActive) continue;
    if (stored.state != KeyState::kRetired) return &stored;
    return NotFound(
        "the key {} is retired; `darkmatter key retire --undo {}` at the server brings it back",
        Quoted(reference), ToHex(stored.id()));
  }
  if (name_is_known && !wanted.id) {
    return NotFound("the key {} has no active version; `darkmatter key activate` chooses one",
                    Quoted(reference));
  }
  return NotFound("there is no key {}", Quoted(reference));
}

KeyFolder::KeyFolder(Path server_folder, ErrorHandler on_error)
    : server_folder_(std::move(server_folder)), on_error_(std::move(on_error)) {}

StatusOr<std::unique_ptr<KeyFolder>> KeyFolder::Open(const Path& server_folder,
                                                     ErrorHandler on_error) {
  std::unique_ptr<KeyFolder> folder(new KeyFolder(server_folder, std::move(on_error)));
  DM_TRY(folder->Refresh());
  return folder;
}

std::shared_ptr<const KeyRing> KeyFolder::Current() {
  const std::lock_guard lock(mutex_);
  const Status status = Refresh();
  if (!status.ok() && status != last_error_ && on_error_) on_error_(status);
  last_error_ = status;
  return ring_;
}

// A failure leaves the stamps as they were, so the next call tries again: the cause may have been
// a passing one.
Status KeyFolder::Refresh() {
  DM_ASSIGN(const auto names, ListKeyNames(server_folder_));
  Stamps stamps = {{"", FileStamp::Of(KeyIndexPath(server_folder_))}};
  for (const std::string& name : names) {
    stamps.emplace_back(name, FileStamp::Of(KeyPath(server_folder_, name)));
  }
  if (stamps == stamps_) return OkStatus();

  DM_ASSIGN(KeyRing ring, KeyRing::Load(server_folder_));
  ring_ = std::make_shared<const KeyRing>(std::move(ring));
  stamps_ = std::move(stamps);
  return OkStatus();
}

}  // namespace darkmatter
