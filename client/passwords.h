// Hashing and checking passwords through a client (docs/passwords.md).
//
// Passwords are bytes here: text should be in Unicode NFC first. Only keys in the client's
// password_keys are used, so that whoever can write a record cannot choose a key that they know.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "client/client.h"
#include "client/password_record.h"

namespace darkmatter {

// A new record under `key`, with the client's Argon2id cost.
StatusOr<std::string> HashPassword(Client& client, std::string_view key, ByteView password,
                                   std::optional<std::string_view> user);

// False only if the check ran to the end and the password or the user is wrong. Do not try again
// after false: a cheating server could learn from that.
StatusOr<bool> VerifyPassword(Client& client, const PasswordRecord& record, ByteView password,
                              std::optional<std::string_view> user);

}  // namespace darkmatter
