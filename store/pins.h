// The public keys against which a client checks RFC 9497 proofs: the files pins/NAME.pin.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/base/status.h"
#include "core/rfc9497/mode.h"
#include "store/files.h"

namespace darkmatter {

struct Pin {
  rfc9497::Mode mode = rfc9497::Mode::kVoprf;
  std::array<uint8_t, 32> public_key{};

  // BadInput unless the mode has proofs and the key is a group element other than the identity.
  Status Validate() const;

  bool operator==(const Pin&) const = default;
};

// Nothing if the key has no pin. BadInput if the name is malformed or the file is damaged.
StatusOr<std::optional<Pin>> LoadPin(const Path& client_folder, std::string_view key_name);
StatusOr<Pin> ParsePin(ByteView text);

// The folders are a client's or admin/, which keeps the pins for clients yet to be added.
Status SavePin(const Path& folder, std::string_view key_name, const Pin& pin);
Status CopyPins(const Path& from_folder, const Path& to_folder);

}  // namespace darkmatter
