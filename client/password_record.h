// Password records: Argon2id, then one or more layers of the OPRF (docs/passwords.md).
//
//   $darkmatter$v=1$h=argon2id,m=65536,t=3,p=1[,u=1],l=LAYER[.LAYER]...$SALT$HASH
//
// Passwords are taken as bytes: normalising text is the caller's job. No error quotes a password,
// a user id or a record.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/secret.h"
#include "core/base/status.h"
#include "core/oprf/suite.h"

namespace darkmatter {

inline constexpr size_t kMaxPasswordSize = 4096;
inline constexpr size_t kMaxUserIdSize = 1024;
inline constexpr size_t kMaxRecordSize = 4096;
inline constexpr size_t kMaxRecordLayers = 32;

struct Argon2Cost {
  uint32_t memory_kib = 65536;
  uint32_t passes = 3;

  // BadInput outside 8 KiB to 1 GiB and 1 to 64 passes, or if their product is over 8 GiB.
  Status Validate() const;

  bool operator==(const Argon2Cost&) const = default;
};

struct PasswordRecord {
  using Salt = std::array<uint8_t, 16>;

  struct Layer {
    KeyId key_id{};
    Salt salt{};
  };

  // Accepts only what ToString gives, and only within the limits above. Otherwise BadInput.
  static StatusOr<PasswordRecord> Parse(std::string_view text);
  std::string ToString() const;

  Argon2Cost cost;
  bool bound_to_user = false;
  std::vector<Layer> layers;  // Innermost first.
  Salt salt{};
  Secret<32> hash;
};

// The OPRF of one input, under the key with that id. It gives at least 32 bytes.
using PasswordOprf = std::function<StatusOr<SecretBytes>(const KeyId& key_id,
                                                         const std::string& tweak, ByteView input)>;

// A record with fresh salts and one layer, bound to `user` if there is one.
//
// BadInput for a password or user id that is empty or too long, or a cost out of range. Overloaded
// if Argon2id cannot get its memory. Errors of `evaluate` pass through.
StatusOr<PasswordRecord> HashPassword(ByteView password, std::optional<std::string_view> user,
                                      Argon2Cost cost, const KeyId& key_id,
                                      const PasswordOprf& evaluate);

// Whether the password, and the user of a bound record, are right. Whoever can write a record
// chooses its keys, so the caller first checks that each layer's key is one for passwords.
//
// Errors are those of HashPassword, except that an empty password is merely wrong. A user for a
// record that is not bound, or none for one that is, is BadInput.
StatusOr<bool> VerifyPassword(const PasswordRecord& record, ByteView password,
                              std::optional<std::string_view> user, const PasswordOprf& evaluate);

}  // namespace darkmatter
