#include "store/clients.h"

#include "store/names.h"

namespace darkmatter {
namespace {

constexpr std::string_view kKind = "client";

Path EntryPath(const Path& party_folder, std::string_view name) {
  return party_folder / fmt::format("clients/{}.client", name);
}

SecretBytes FormatEntry(const ClientEntry& entry) {
  FieldWriter fields(kKind, "A client, as this party knows it. Secret, and not to be edited.");
  entry.Write(fields);
  fields.AddCheck();
  return fields.text();
}

}  // namespace

ClientRegistry::ClientRegistry(Path party_folder) : party_folder_(std::move(party_folder)) {}

StatusOr<std::shared_ptr<const ClientEntry>> ClientRegistry::Authenticate(
    std::string_view bearer_text) const {
  DM_ASSIGN(const TokenDigest token, DigestBearerToken(bearer_text));
  StatusOr<std::shared_ptr<const ClientEntry>> found = Find(token.name);
  if (!found.ok()) {
    // Without the cause, which names a path on this host.
    return (found.status().code() == Unavailable.code ? Unavailable : Unauthenticated)(
        "the entry of the client {} is damaged or cannot be read", Quoted(token.name));
  }
  const ClientEntry* entry = found->get();
  if (entry == nullptr || entry->revoked || !SecretsEqual(entry->token_hash, token.hash)) {
    return Unauthenticated(
        "the credential of the client {} is unknown, wrong or revoked; `darkmatter client add` "
        "makes a new one",
        Quoted(token.name));
  }
  return found;
}

StatusOr<std::shared_ptr<const ClientEntry>> ClientRegistry::Find(const std::string& name) const {
  const std::optional<FileStamp> stamp = FileStamp::Of(EntryPath(party_folder_, name));
  {
    const std::lock_guard lock(mutex_);
    if (const auto cached = cache_.find(name); cached != cache_.end()) {
      if (cached->second.stamp == stamp) return cached->second.entry;
      cache_.erase(cached);
    }
  }
  // Threads may race from here on. The loser's stamp is stale, which costs one more reading.
  DM_ASSIGN(std::optional<ClientEntry> loaded, LoadClientEntry(party_folder_, name));
  if (!stamp || !loaded) return nullptr;
  auto entry = std::make_shared<const ClientEntry>(*std::move(loaded));
  const std::lock_guard lock(mutex_);
  cache_[name] = {*stamp, entry};
  return entry;
}

StatusOr<ClientEntry> ParseClientEntry(ByteView text) {
  FieldReader fields(text, kKind);
  fields.VerifyCheck();
  ClientEntry entry = ClientEntry::Read(fields);
  DM_TRY(fields.Finish());
  return entry;
}

StatusOr<std::optional<ClientEntry>> LoadClientEntry(const Path& party_folder,
                                                     std::string_view name) {
  DM_TRY(ParseName(name).status());
  const auto parse = [name](ByteView text) -> StatusOr<ClientEntry> {
    DM_ASSIGN(ClientEntry entry, ParseClientEntry(text));
    if (entry.name != name) return BadInput("this is another client's entry");
    return entry;
  };
  return ParseFileIfPresent(EntryPath(party_folder, name), parse);
}

StatusOr<bool> InstallClientEntry(const Path& party_folder, const ClientEntry& entry) {
  const Path path = EntryPath(party_folder, entry.name);
  DM_ASSIGN(const FileLock lock, FileLock::Acquire(party_folder));
  DM_ASSIGN(const auto installed, LoadClientEntry(party_folder, entry.name));

  const SecretBytes text = FormatEntry(entry);
  if (installed) {
    if (SecretsEqual(FormatEntry(*installed), text)) return false;
    if (installed->serial >= entry.serial) {
      return BadInput(
          "this entry for {} has serial {}, and is {} the installed one, of serial {}; nothing "
          "was changed",
          Quoted(entry.name), entry.serial,
          installed->serial > entry.serial ? "older than" : "at odds with", installed->serial);
    }
  }
  DM_TRY(MakeFolder(path.parent_path()));
  DM_TRY(ReplaceFile(path, text));
  return true;
}

}  // namespace darkmatter
