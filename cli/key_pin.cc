// darkmatter key pin.
#include <algorithm>

#include "cli/key_common.h"
#include "cli/output.h"
#include "core/rfc9497/server.h"

namespace darkmatter {
namespace {

struct PinOptions {
  std::string name;
  std::optional<std::string> mode;
  std::string public_key;
  bool add = false;
};

// Those of this home's folders that hold pins.
std::vector<Path> PinFolders(const Home& home) {
  std::vector<Path> folders = {home.client(), home.admin()};
  std::erase_if(folders, [](const Path& folder) { return !Exists(folder); });
  return folders;
}

Status PinKey(const Home& home, const PinOptions& options) {
  if (!options.mode) return BadInput("give the key's mode: --mode voprf or --mode poprf");
  Pin pin;
  DM_ASSIGN(pin.mode, rfc9497::ParseMode(*options.mode));
  if (!ReadHex(options.public_key, pin.public_key)) {
    return BadInput("a public key is 64 hex digits; copy it from `darkmatter key list`");
  }
  DM_TRY(pin.Validate());

  const std::vector<Path> folders = PinFolders(home);
  if (folders.empty()) return RequireFolder(home.client());
  for (const Path& folder : folders) {
    DM_ASSIGN(const std::vector<Pin> pins, LoadPins(folder, options.name));
    if (options.add || pins.empty() || std::ranges::find(pins, pin) != pins.end()) continue;
    return BadInput(
        "{} already has a different pin; if the key was rotated give --add, and if it really was "
        "replaced, delete pins/{}.pin in {} first",
        Quoted(options.name), options.name, Shown(folder));
  }
  DM_TRY(PinHere(home, options.name, pin));
  return Print("Pinned the key {}.\n", options.name);
}

}  // namespace

std::optional<Pin> PinOf(const KeyMaterial& material) {
  const rfc9497::Server* server = material.key ? material.key->ristretto() : nullptr;
  if (server == nullptr || server->mode() == rfc9497::Mode::kOprf) return std::nullopt;
  Pin pin{.mode = server->mode()};
  std::ranges::copy(server->public_key(), pin.public_key.begin());
  return pin;
}

std::string PinCommand(std::string_view name, const Pin& pin, bool is_another) {
  return fmt::format("darkmatter key pin {} {}--mode {} {}", name, is_another ? "--add " : "",
                     Name(pin.mode), ToHex(pin.public_key));
}

Status PinHere(const Home& home, std::string_view name, const Pin& pin) {
  for (const Path& folder : PinFolders(home)) DM_TRY(AddPin(folder, name, pin));
  return OkStatus();
}

void DeclareKeyPin(Command key) {
  Command command = key.Add("pin", "Record the public key of a voprf or poprf key at a client",
                            {"darkmatter key pin tokens --mode voprf PUBLIC_KEY"});
  PinOptions& options = command.Runs(PinKey);
  command.Argument("NAME", options.name, "The key's name");
  command.Argument("PUBLIC_KEY", options.public_key, "64 hex digits, from `key new` or `key list`");
  command.Option("--mode", "MODE", options.mode, "voprf or poprf (required)");
  command.Flag("--add", options.add, "It is a new version of a key that is already pinned");
}

}  // namespace darkmatter
