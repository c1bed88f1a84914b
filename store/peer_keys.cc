#include "store/peer_keys.h"

#include "store/fields.h"
#include "store/identity.h"

namespace darkmatter {
namespace {

constexpr std::string_view kKind = "peer-keys";
constexpr std::string_view kFile = "peer-keys";

}  // namespace

StatusOr<PeerKeys> LoadPeerKeys(const Path& server_folder) {
  DM_ASSIGN(const Identity identity, LoadIdentity(server_folder));
  if (identity.topology.servers == 1) return PeerKeys();
  DM_ASSIGN(PeerKeys keys, ParseFile(server_folder / kFile, ParsePeerKeys));
  for (size_t index = 1; index <= identity.topology.servers; ++index) {
    if (keys.contains(index) == (index != identity.index())) continue;
    return BadInput("{} is not the file of {}; restore that from a backup",
                    Shown(server_folder / kFile), identity.party);
  }
  return keys;
}

StatusOr<PeerKeys> ParsePeerKeys(ByteView text) {
  FieldReader fields(text, kKind);
  fields.VerifyCheck();
  PeerKeys keys;
  fields.ReadGroups(
      "peer", [&] { fields.ReadBytes("key", *keys[fields.ReadNumber("peer", 1, kMostServers)]); });
  DM_TRY(fields.Finish());
  return keys;
}

Status CreatePeerKeys(const Path& server_folder, const PeerKeys& keys) {
  FieldWriter fields(kKind, "The secret that this server shares with each of the others.");
  for (const auto& [peer, key] : keys) {
    fields.AddNumber("peer", peer);
    fields.AddBytes("key", *key);
  }
  fields.AddCheck();
  return CreateFile(server_folder / kFile, fields.text());
}

}  // namespace darkmatter
