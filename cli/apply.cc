// darkmatter apply.
#include "cli/commands.h"
#include "cli/output.h"
#include "store/bundle.h"
#include "store/fields.h"

namespace darkmatter {
namespace {

struct ApplyOptions {
  std::string file;
};

Status Apply(const Home& home, const ApplyOptions& options) {
  DM_ASSIGN(const Bundle bundle, ParseFile(options.file, ParseBundle));
  const std::string& party = bundle.recipient.party;
  const Path folder = home.daemon(party);
  if (!Exists(folder)) {
    return BadInput("{} is for another party, {}: there is no folder {}", Shown(options.file),
                    party, Shown(folder));
  }
  const StatusOr<bool> changed = ApplyBundle(folder, bundle);
  DM_TRY(WithContext(Shown(options.file), changed.status()));
  return Print("The client {} {} {} at {}. You can delete the bundle.\n", bundle.entry.name,
               *changed ? "is now" : "was already", bundle.entry.revoked ? "revoked" : "added",
               party);
}

}  // namespace

void DeclareApply(Command parent) {
  Command command = parent.Add("apply", "Install a bundle that `client` wrote on another host",
                               {"darkmatter --home /etc/darkmatter apply webapp.1.dealer.bundle"});
  command.Argument("BUNDLE", command.Runs(Apply).file, "The bundle's file");
}

}  // namespace darkmatter
