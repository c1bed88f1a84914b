// How the administrator's decisions reach a daemon, on this host or another.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "core/base/secret.h"
#include "core/base/status.h"
#include "store/client_entry.h"
#include "store/files.h"

namespace darkmatter {

// Drawn at random by `init`, and public.
using DeploymentId = std::array<uint8_t, 16>;

// Which daemon a folder belongs to: its file `identity`.
struct Identity {
  DeploymentId deployment{};
  std::string party;  // kDealerParty or kServerParty.
};

StatusOr<Identity> ParseIdentity(ByteView text);
Status CreateIdentity(const Path& party_folder, const Identity& identity);

// A client's entry, addressed to one daemon. It holds their shared key and is neither encrypted
// nor signed, so it must travel by a channel that is both.
struct Bundle {
  Identity recipient;
  ClientEntry entry;
};

StatusOr<Bundle> ParseBundle(ByteView text);
SecretBytes FormatBundle(const Bundle& bundle);

// InstallClientEntry, or BadInput if the folder is not the recipient's.
StatusOr<bool> ApplyBundle(const Path& party_folder, const Bundle& bundle);

}  // namespace darkmatter
