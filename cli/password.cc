// darkmatter password hash and verify.
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/password_input.h"
#include "client/passwords.h"

namespace darkmatter {
namespace {

struct HashOptions {
  std::optional<std::string> key;
  std::optional<std::string> user;
  bool binary = false;
};

struct VerifyOptions {
  std::string record;
  std::optional<std::string> user;
  bool binary = false;
};

Status Hash(const Home& home, const HashOptions& options) {
  DM_ASSIGN(const std::unique_ptr<Client> client, Client::Create(home.client()));
  DM_ASSIGN(const SecretBytes password, ReadPassword({.is_new = true}));
  const PasswordHasher hasher(*client, {options.key.value_or(""), options.binary});
  DM_ASSIGN(const std::string record, hasher.Hash(password, options.user));
  return Print("{}\n", record);
}

// A record that was cut from a file often brings its line's end along.
std::string_view Trimmed(std::string_view record) {
  return record.substr(0, record.find_last_not_of("\r\n") + 1);
}

StatusOr<bool> Verify(const Home& home, const VerifyOptions& options) {
  DM_ASSIGN(const PasswordRecord record, PasswordRecord::Parse(Trimmed(options.record)));
  DM_ASSIGN(const std::unique_ptr<Client> client, Client::Create(home.client()));
  DM_ASSIGN(const SecretBytes password, ReadPassword({}));
  DM_ASSIGN(const bool match,
            PasswordHasher(*client).Verify(record.ToString(), password, options.user));
  if (!match) PrintError("the password does not match");
  return match;
}

}  // namespace

void DeclarePassword(Command parent) {
  Command password = parent.Add("password", "Hash passwords, and check them",
                                {"record=$(darkmatter password hash)",
                                 "darkmatter password verify \"$record\" && echo match"});

  Command hash = password.Add("hash", "Read a password, and print a record of it",
                              {"darkmatter password hash --user 1042",
                               "printf '%s' \"$password\" | darkmatter password hash"});
  HashOptions& hashing = hash.Runs(Hash);
  hash.Option("--key", "NAME", hashing.key, "By default, the first of the client's password_keys");
  hash.Option("--user", "ID", hashing.user,
              "Bind the record to this user, so it cannot be swapped");
  hash.Flag("--binary", hashing.binary, "Accept a password that is not UTF-8");

  Command verify =
      password.Add("verify", "Read a password, and exit 0 if it matches the record or 1 if not",
                   {"darkmatter password verify \"$record\" --user 1042"});
  VerifyOptions& verifying = verify.Runs(Verify);
  verify.Argument("RECORD", verifying.record, "What `password hash` printed, in quotes");
  verify.Option("--user", "ID", verifying.user, "The user that the record was bound to");
  verify.Flag("--binary", verifying.binary, "Not needed: any bytes can be checked");
}

}  // namespace darkmatter
