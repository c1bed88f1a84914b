#include "store/keys.h"

#include <algorithm>

#include "store/fields.h"

namespace darkmatter {
namespace {

constexpr std::string_view kIndexKind = "key-index";
constexpr std::string_view kExtension = ".key";

Path KeysPath(const Path& server_folder) { return server_folder / "keys"; }
Path IndexPath(const Path& server_folder) { return KeysPath(server_folder) / "index"; }
Path KeyPath(const Path& server_folder, std::string_view name) {
  return KeysPath(server_folder) / fmt::format("{}{}", name, kExtension);
}

const StoredKey* Match(const std::vector<StoredKey>& keys, const KeyReference& wanted) {
  const auto found = std::ranges::find_if(keys, [&](const StoredKey& stored) {
    return (wanted.name.empty() || wanted.name == stored.name) &&
           (!wanted.id || wanted.id == stored.key->id());
  });
  return found == keys.end() ? nullptr : &*found;
}

// A trusted copy of a checked key would give it away, and any copy would double its quotas.
Status RejectCopy(const std::vector<StoredKey>& keys, const StoredKey& stored) {
  const StoredKey* twin = Match(keys, {.id = stored.key->id()});
  if (twin == nullptr) return OkStatus();
  return BadInput("the keys {} and {} have the same id, {}; each key needs a seed of its own",
                  Quoted(twin->name), Quoted(stored.name), ToHex(stored.key->id()));
}

SecretBytes FormatIndex(const std::vector<StoredKey>& keys) {
  FieldWriter fields(kIndexKind, "The keys that must be in this folder for the server to start.");
  for (const StoredKey& stored : keys) {
    fields.Add("key", fmt::format("{}@{}", stored.name, ToHex(stored.key->id())));
  }
  return fields.text();
}

StatusOr<KeyReference> ParseIndexEntry(std::string_view text) {
  DM_ASSIGN(KeyReference entry, ParseKeyReference(text));
  if (entry.name.empty() || !entry.id) return BadInput("expected NAME@ID");
  return entry;
}

}  // namespace

StatusOr<std::vector<KeyReference>> ParseKeyIndex(ByteView text) {
  FieldReader fields(text, kIndexKind);
  std::vector<KeyReference> index = fields.ReadAll("key", ParseIndexEntry);
  DM_TRY(fields.Finish());
  return index;
}

StatusOr<KeyRing> KeyRing::Load(const Path& server_folder) {
  // The index first: AddKey writes it last, so this needs no lock.
  DM_ASSIGN(const auto index, ParseFile(IndexPath(server_folder), ParseKeyIndex));
  DM_ASSIGN(const auto names, ListStems(KeysPath(server_folder), kExtension));

  KeyRing ring;
  for (const std::string& name : names) {
    const auto parse = [&](ByteView text) -> StatusOr<StoredKey> {
      DM_TRY(ParseName(name).status());
      DM_ASSIGN(StoredKey stored, ParseKeyFile(name, text));
      DM_TRY(RejectCopy(ring.keys_, stored));
      return stored;
    };
    DM_ASSIGN(StoredKey stored, ParseFile(KeyPath(server_folder, name), parse));
    ring.keys_.push_back(std::move(stored));
  }

  for (const KeyReference& entry : index) {
    if (Match(ring.keys_, entry) != nullptr) continue;
    return BadInput(
        "the key {} (id {}) is lost: {} {}; restore that file from a backup or, to give the key up "
        "for good, delete its line from {}",
        Quoted(entry.name), ToHex(*entry.id), Shown(KeyPath(server_folder, entry.name)),
        Match(ring.keys_, {.name = entry.name}) ? "holds another key" : "is missing",
        Shown(IndexPath(server_folder)));
  }
  return ring;
}

StatusOr<const StoredKey*> KeyRing::Find(std::string_view reference) const {
  DM_ASSIGN(const KeyReference wanted, ParseKeyReference(reference));
  if (const StoredKey* stored = Match(keys_, wanted)) return stored;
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
  DM_ASSIGN(const auto names, ListStems(KeysPath(server_folder_), kExtension));
  Stamps stamps = {{"", FileStamp::Of(IndexPath(server_folder_))}};
  for (const std::string& name : names) {
    stamps.emplace_back(name, FileStamp::Of(KeyPath(server_folder_, name)));
  }
  if (stamps == stamps_) return OkStatus();

  DM_ASSIGN(KeyRing ring, KeyRing::Load(server_folder_));
  ring_ = std::make_shared<const KeyRing>(std::move(ring));
  stamps_ = std::move(stamps);
  return OkStatus();
}

Status CreateKeyFolder(const Path& server_folder) {
  DM_TRY(MakeFolder(KeysPath(server_folder)));
  return CreateFile(IndexPath(server_folder), FormatIndex({}));
}

Status AddKey(const Path& server_folder, const StoredKey& stored, const Seed& seed) {
  DM_TRY(ParseName(stored.name).status());
  DM_ASSIGN(const FileLock lock, FileLock::Acquire(KeysPath(server_folder)));
  DM_ASSIGN(const KeyRing ring, KeyRing::Load(server_folder));
  std::vector<StoredKey> keys = ring.keys();
  if (Match(keys, {.name = stored.name}) != nullptr) {
    return BadInput(
        "the key {} already exists, and a key is never overwritten; choose another name",
        Quoted(stored.name));
  }
  DM_TRY(RejectCopy(keys, stored));

  DM_TRY(CreateFile(KeyPath(server_folder, stored.name), FormatKeyFile(stored, seed)));
  keys.push_back(stored);
  return ReplaceFile(IndexPath(server_folder), FormatIndex(keys));
}

}  // namespace darkmatter
