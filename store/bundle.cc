#include "store/bundle.h"

#include "store/clients.h"
#include "store/fields.h"
#include "store/home.h"

namespace darkmatter {
namespace {

constexpr std::string_view kBundleKind = "bundle";
constexpr std::string_view kIdentityKind = "identity";
constexpr std::string_view kIdentityFile = "identity";

StatusOr<std::string> ParseParty(std::string_view text) {
  if (text == kDealerParty || text == kServerParty) return std::string(text);
  return BadInput("unknown party");
}

Identity ReadIdentity(FieldReader& fields) {
  Identity identity;
  fields.ReadBytes("deployment", identity.deployment);
  identity.party = fields.Read("party", ParseParty);
  return identity;
}

void WriteIdentity(FieldWriter& fields, const Identity& identity) {
  fields.AddBytes("deployment", identity.deployment);
  fields.Add("party", identity.party);
}

}  // namespace

StatusOr<Identity> ParseIdentity(ByteView text) {
  FieldReader fields(text, kIdentityKind);
  fields.VerifyCheck();
  Identity identity = ReadIdentity(fields);
  DM_TRY(fields.Finish());
  return identity;
}

Status CreateIdentity(const Path& party_folder, const Identity& identity) {
  FieldWriter fields(kIdentityKind, "Whose folder this is. Bundles are checked against it.");
  WriteIdentity(fields, identity);
  fields.AddCheck();
  return CreateFile(party_folder / kIdentityFile, fields.text());
}

StatusOr<Bundle> ParseBundle(ByteView text) {
  FieldReader fields(text, kBundleKind);
  fields.VerifyCheck();
  Bundle bundle{ReadIdentity(fields), ClientEntry::Read(fields)};
  DM_TRY(fields.Finish());
  return bundle;
}

SecretBytes FormatBundle(const Bundle& bundle) {
  FieldWriter fields(kBundleKind,
                     "Secret. Run `darkmatter apply` on it at its party, then delete it.");
  WriteIdentity(fields, bundle.recipient);
  bundle.entry.Write(fields);
  fields.AddCheck();
  return fields.text();
}

StatusOr<bool> ApplyBundle(const Path& party_folder, const Bundle& bundle) {
  DM_ASSIGN(const Identity owner, ParseFile(party_folder / kIdentityFile, ParseIdentity));
  if (owner.deployment != bundle.recipient.deployment) {
    return BadInput("the entry comes from another deployment than {}", Shown(party_folder));
  }
  if (owner.party != bundle.recipient.party) {
    return BadInput("the entry is for another party, {}; {} belongs to {}", bundle.recipient.party,
                    Shown(party_folder), owner.party);
  }
  return InstallClientEntry(party_folder, bundle.entry);
}

}  // namespace darkmatter
