// Where things are in a home (docs/files.md).
#pragma once

#include <string_view>

#include "core/base/status.h"
#include "store/files.h"

namespace darkmatter {

// The daemons' names, as tokens and shared keys are derived from them.
inline constexpr std::string_view kDealerParty = "dealer";
inline constexpr std::string_view kServerParty = "server-1";

// A host needs only its own party's folder, so any of these may be absent.
struct Home {
  Path root;

  Path admin() const { return root / "admin"; }
  Path client() const { return root / "client"; }
  Path dealer() const { return root / "dealer"; }
  Path server() const { return root / "server"; }

  // The folder of kDealerParty or kServerParty.
  Path daemon(std::string_view party) const { return party == kDealerParty ? dealer() : server(); }
};

// The home that --home names or, if `flag` is empty, DARKMATTER_HOME. BadInput with neither.
StatusOr<Home> FindHome(std::string_view flag);

// BadInput, with the way out, unless this party's folder is in its home.
Status RequireFolder(const Path& party_folder);

}  // namespace darkmatter
