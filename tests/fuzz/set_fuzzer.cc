// A set's file, its filter and its pin, from any bytes.
#include "store/set_file.h"
#include "store/set_pin.h"
#include "tests/fuzz/target.h"

namespace darkmatter::fuzz {
namespace {

void LookUp(const Filter& filter, ByteView outputs) {
  for (; outputs.size() >= 32; outputs = outputs.subspan(32)) filter.Contains(outputs.first(32));
  filter.Contains(std::string(32, '\0'));
  filter.Contains(std::string(32, '\xff'));
}

void FuzzFile(ByteView bytes) {
  std::ignore = ParseSetPin(bytes);
  if (const auto head = SetHead::Parse(bytes); head.ok()) {
    DM_CHECK(bytes.chars().starts_with(head->header.Encode()));
  }
  if (const auto set = SetFile::Parse(bytes); set.ok()) LookUp((*set)->filter(), bytes);
}

// No fuzzer gets past the file's checksums, though a forger does. So this makes a real filter of
// the input, lets the input's first bytes change it, and puts good checksums around the result.
void FuzzFilter(ByteView bytes) {
  if (bytes.size() < 4) return;
  const ByteView outputs = bytes.subspan(4);
  FilterBuilder builder;
  for (size_t i = 0; i + 12 <= outputs.size(); i += 12) {
    DM_CHECK(builder.Add(outputs.subspan(i)).ok());
  }
  StatusOr<BuiltFilter> built = std::move(builder).Finish(bytes[0]);
  if (!built.ok()) return;

  const uint8_t change = bytes[1];
  AsMutableBytes(built->bytes)[(bytes[2] + 256 * bytes[3]) % built->bytes.size()] ^= change;
  const auto set = SetFile::Parse(EncodeSetFile({.name = "s", .key_name = "k"}, *built, {}));
  if (set.ok()) LookUp((*set)->filter(), outputs);
  if (change != 0) return;
  DM_CHECK(set.ok());
  for (size_t i = 0; i + 12 <= outputs.size(); i += 12) {
    DM_CHECK((*set)->filter().Contains(outputs.subspan(i)));
  }
}

const Register kFile("set-file", {FuzzFile, [] { return Samples("sets"); }});
const Register kFilter("set-filter",
                       {FuzzFilter,
                        [] { return Prefixed({{20, 0, 0, 0}, {32, 1, 7, 0}}, Scripts(4, 600)); }});

}  // namespace
}  // namespace darkmatter::fuzz
