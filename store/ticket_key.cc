#include "store/ticket_key.h"

#include "store/fields.h"

namespace darkmatter {
namespace {

constexpr std::string_view kKind = "ticket-key";
constexpr std::string_view kFile = "ticket-key";

}  // namespace

StatusOr<Guarded<Seed>> LoadTicketKey(const Path& party_folder) {
  return ParseFile(party_folder / kFile, ParseTicketKey);
}

StatusOr<Guarded<Seed>> ParseTicketKey(ByteView text) {
  FieldReader fields(text, kKind);
  fields.VerifyCheck();
  Guarded<Seed> key;
  fields.ReadBytes("key", *key);
  DM_TRY(fields.Finish());
  return key;
}

Status CreateTicketKey(const Path& party_folder, const Seed& key) {
  FieldWriter fields(kKind,
                     "The secret that the dealer and the server share. No client may see it.");
  fields.AddBytes("key", key);
  fields.AddCheck();
  return CreateFile(party_folder / kFile, fields.text());
}

}  // namespace darkmatter
