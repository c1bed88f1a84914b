#include "store/clients.h"

#include <algorithm>

#include "store/names.h"
#include "store/serial.h"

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

// The entry with exactly the secrets that it accepts, from itself or else from `installed`.
ClientEntry Completed(ClientEntry entry, const std::optional<ClientEntry>& installed) {
  std::vector<ClientSecret> known = std::exchange(entry.secrets, {});
  if (installed) known.insert(known.end(), installed->secrets.begin(), installed->secrets.end());
  for (const uint64_t serial : entry.accepted) {
    const auto secret = std::ranges::find(known, serial, &ClientSecret::serial);
    if (secret != known.end()) entry.secrets.push_back(*secret);
  }
  return entry;
}

}  // namespace

ClientRegistry::ClientRegistry(Path party_folder) : party_folder_(std::move(party_folder)) {}

StatusOr<std::shared_ptr<const ClientEntry>> ClientRegistry::Authenticate(
    std::string_view bearer_text) const {
  DM_ASSIGN(const TokenDigest token, DigestBearerToken(bearer_text));
  const StatusOr<Views> found = Find(token.name);
  if (!found.ok()) {
    // Without the cause, which names a path on this host.
    return (found.status().code() == Unavailable.code ? Unavailable : Unauthenticated)(
        "the entry of the client {} is damaged or cannot be read", Quoted(token.name));
  }
  for (size_t i = 0; i < found->size(); ++i) {
    if (SecretsEqual((*found)[i]->secrets[i].token_hash, token.hash)) return (*found)[i];
  }
  return Unauthenticated(
      "the credential of the client {} is unknown, wrong or revoked; `darkmatter client add` or "
      "`client renew` makes a new one",
      Quoted(token.name));
}

StatusOr<ClientRegistry::Views> ClientRegistry::Find(const std::string& name) const {
  const std::optional<FileStamp> stamp = FileStamp::Of(EntryPath(party_folder_, name));
  {
    const std::lock_guard lock(mutex_);
    if (const auto cached = cache_.find(name); cached != cache_.end()) {
      if (cached->second.stamp == stamp) return cached->second.views;
      cache_.erase(cached);
    }
  }
  // Threads may race from here on. The loser's stamp is stale, which costs one more reading.
  DM_ASSIGN(std::optional<ClientEntry> loaded, LoadClientEntry(party_folder_, name));
  Views views;
  if (!stamp || !loaded) return views;
  for (size_t i = 0; i < loaded->secrets.size() && !loaded->revoked; ++i) {
    loaded->shared_key = loaded->secrets[i].shared_key;
    views.push_back(std::make_shared<const ClientEntry>(*loaded));
  }
  const std::lock_guard lock(mutex_);
  cache_[name] = {*stamp, views};
  return views;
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

  const ClientEntry complete = Completed(entry, installed);
  const SecretBytes text = FormatEntry(complete);
  if (installed) {
    if (SecretsEqual(FormatEntry(*installed), text)) return false;
    DM_TRY(RequireNewer("entry for " + Quoted(entry.name), entry.serial, installed->serial));
  }
  if (!entry.accepted.empty() &&
      (complete.secrets.empty() || complete.secrets.back().serial != entry.accepted.back())) {
    return BadInput(
        "{0} lacks the credential of {1} that has serial {2}; apply the bundle of that serial "
        "first, or make a new one with `darkmatter client renew {1}`",
        Shown(party_folder), entry.name, entry.accepted.back());
  }
  DM_TRY(MakeFolder(path.parent_path()));
  DM_TRY(ReplaceFile(path, text));
  return true;
}

}  // namespace darkmatter
