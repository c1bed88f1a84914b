#include "store/key_import.h"

#include <algorithm>

#include "core/base/random.h"

namespace darkmatter {

StatusOr<KeyImport> KeyImport::Plan(const Path& server_folder, std::span<const KeyFile> backup) {
  DM_ASSIGN(const Identity server, LoadIdentity(server_folder));
  for (const KeyFile& saved : backup) DM_TRY(saved.RequireHolder(server));
  DM_TRY(MakeFolder(KeysPath(server_folder)));
  DM_ASSIGN(FileLock lock, FileLock::Acquire(KeysPath(server_folder)));

  KeyImport plan(server_folder, std::move(lock));
  DM_TRY(plan.ReadFolder(server, backup));
  for (const KeyFile& saved : backup) DM_TRY(plan.Merge(saved));
  DM_TRY(RejectCopies(plan.files_));
  return plan;
}

Status KeyImport::ReadFolder(const Identity& server, std::span<const KeyFile> backup) {
  if (const Path path = KeyIndexPath(folder_); Exists(path)) {
    DM_ASSIGN(SecretBytes text, ReadFile(path));
    if (StatusOr<KeyIndex> index = ParseKeyIndex(text); index.ok()) {
      index_ = *std::move(index);
    } else {
      SetAside(path, std::move(text));
    }
  }
  DM_ASSIGN(const auto names, ListKeyNames(folder_));
  for (const std::string& name : names) {
    DM_ASSIGN(SecretBytes text, ReadFile(KeyPath(folder_, name)));
    StatusOr<KeyFile> file = ParseKeyFile(name, text);
    if (file.ok() && file->RequireHolder(server).ok()) {
      files_.push_back(*std::move(file));
    } else if (std::ranges::find(backup, name, &KeyFile::name) != backup.end()) {
      SetAside(KeyPath(folder_, name), std::move(text));
    }
  }
  return OkStatus();
}

Status KeyImport::Merge(const KeyFile& saved) {
  auto file = std::ranges::find(files_, saved.name, &KeyFile::name);
  if (file == files_.end()) file = files_.insert(file, {saved.name, saved.terms});
  for (KeyVersion version : saved.versions) {
    if (file->Find(version.id()) != nullptr) continue;
    if (!file->terms.SameKind(saved.terms)) {
      return BadInput(
          "the key {} is {} and {} in the backup, and of another suite, mode or policy in {}; "
          "import into a folder that has no key of that name",
          Quoted(saved.name), Name(saved.terms.suite), Name(saved.terms.policy), Shown(folder_));
    }
    if (version.state == KeyState::kActive && file->Active() != nullptr) {
      version.state = KeyState::kStaged;
      held_back_.push_back(file->Stored(version));
    }
    added_.push_back(file->Stored(version));
    file->versions.push_back(std::move(version));
  }
  return OkStatus();
}

void KeyImport::SetAside(const Path& path, SecretBytes text) {
  damaged_.emplace_back(fmt::format("{}.damaged-{}", path.native(), ToHex(RandomBytes(4))),
                        std::move(text));
}

std::vector<Path> KeyImport::set_aside() const {
  std::vector<Path> paths;
  paths.reserve(damaged_.size());
  for (const auto& [path, text] : damaged_) paths.push_back(path);
  return paths;
}

Status KeyImport::Commit() const {
  for (const auto& [path, text] : damaged_) DM_TRY(CreateFile(path, text));
  for (const KeyFile& file : files_) {
    if (std::ranges::find(added_, file.name, &StoredKey::name) == added_.end()) continue;
    DM_TRY(SaveKeyFile(folder_, file));
  }
  return SaveKeyIndex(folder_, files_, index_);
}

}  // namespace darkmatter
