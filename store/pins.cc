#include "store/pins.h"

#include "core/rfc9497/group.h"
#include "store/fields.h"
#include "store/names.h"

namespace darkmatter {
namespace {

constexpr std::string_view kKind = "pin";
constexpr std::string_view kFolder = "pins";
constexpr std::string_view kExtension = ".pin";

StatusOr<Path> PinPath(const Path& folder, std::string_view key_name) {
  DM_ASSIGN(const std::string name, ParseName(key_name));
  return folder / kFolder / fmt::format("{}{}", name, kExtension);
}

}  // namespace

Status Pin::Validate() const {
  if (mode == rfc9497::Mode::kOprf) {
    return BadInput("mode oprf has no proofs, so it needs no pin; the others are voprf and poprf");
  }
  if (!rfc9497::IsValidElement(public_key)) {
    return BadInput("that is not a ristretto255 public key; copy it from `darkmatter key list`");
  }
  return OkStatus();
}

StatusOr<std::optional<Pin>> LoadPin(const Path& client_folder, std::string_view key_name) {
  DM_ASSIGN(const Path path, PinPath(client_folder, key_name));
  return ParseFileIfPresent(path, ParsePin);
}

StatusOr<Pin> ParsePin(ByteView text) {
  FieldReader fields(text, kKind);
  fields.VerifyCheck();
  Pin pin{.mode = fields.Read("mode", rfc9497::ParseMode)};
  fields.ReadBytes("public_key", pin.public_key);
  DM_TRY(fields.Finish());
  DM_TRY(pin.Validate());
  return pin;
}

Status SavePin(const Path& folder, std::string_view key_name, const Pin& pin) {
  DM_ASSIGN(const Path path, PinPath(folder, key_name));
  FieldWriter fields(kKind, "The public key that the server's proofs must match.");
  fields.Add("mode", Name(pin.mode));
  fields.AddBytes("public_key", pin.public_key);
  fields.AddCheck();
  DM_TRY(MakeFolder(path.parent_path()));
  return ReplaceFile(path, fields.text());
}

Status CopyPins(const Path& from_folder, const Path& to_folder) {
  DM_ASSIGN(const auto names, ListStems(from_folder / kFolder, kExtension));
  for (const std::string& name : names) {
    DM_ASSIGN(const std::optional<Pin> pin, LoadPin(from_folder, name));
    if (pin) DM_TRY(SavePin(to_folder, name, *pin));
  }
  return OkStatus();
}

}  // namespace darkmatter
