#include "store/client_entry.h"

#include <algorithm>

#include "store/home.h"
#include "store/names.h"

namespace darkmatter {

bool Rights::MayUse(std::string_view key_name) const {
  return all_keys || std::ranges::find(keys, key_name) != keys.end();
}

// A right that is not granted has no field.
Grant Grant::Read(FieldReader& fields) {
  Grant grant;
  grant.name = fields.Read("name", ParseName);
  grant.serial =
      fields.Read("serial", [](std::string_view text) { return ParseNumber(text, 1, INT64_MAX); });
  grant.revoked = fields.ReadFlag("revoked");
  grant.all_keys = fields.Has("all_keys") && fields.ReadFlag("all_keys");
  grant.keys = fields.ReadAll("key", ParseName);
  grant.is_operator = fields.Has("operator") && fields.ReadFlag("operator");
  if (fields.Has("quota")) grant.quota = fields.Read("quota", ParseQuota);
  return grant;
}

void Grant::Write(FieldWriter& fields) const {
  fields.Add("name", name);
  fields.Add("serial", std::to_string(serial));
  fields.AddFlag("revoked", revoked);
  if (all_keys) fields.AddFlag("all_keys", true);
  for (const std::string& key : keys) fields.Add("key", key);
  if (is_operator) fields.AddFlag("operator", true);
  if (quota) fields.Add("quota", FormatQuota(quota));
}

ClientEntry ClientEntry::For(std::string_view party, const Grant& grant,
                             const ClientCredential& credential) {
  ClientEntry entry{grant};
  if (party == kDealerParty) static_cast<Rights&>(entry) = {};
  std::string token = credential.BearerToken(party);
  entry.token_hash = DigestBearerToken(token).value().hash;
  Wipe(token);
  entry.shared_key = credential.SharedKey(party);
  return entry;
}

ClientEntry ClientEntry::Read(FieldReader& fields) {
  ClientEntry entry{Grant::Read(fields)};
  if (!entry.revoked) {
    fields.ReadBytes("token_hash", entry.token_hash);
    fields.ReadBytes("shared_key", entry.shared_key);
  }
  return entry;
}

void ClientEntry::Write(FieldWriter& fields) const {
  Grant::Write(fields);
  if (revoked) return;
  fields.AddBytes("token_hash", token_hash);
  fields.AddBytes("shared_key", shared_key);
}

}  // namespace darkmatter
