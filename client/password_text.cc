#include "client/password_text.h"

#include <sodium.h>

#include <algorithm>
#include <charconv>

#include "core/text/normalize.h"

namespace darkmatter {
namespace {

constexpr int kBase64 = sodium_base64_VARIANT_ORIGINAL_NO_PADDING;

}  // namespace

std::string ToBase64(ByteView bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), kBase64), '\0');
  sodium_bin2base64(text.data(), text.size(), bytes.data(), bytes.size(), kBase64);
  text.pop_back();
  return text;
}

bool HashCursor::Literal(std::string_view text) {
  if (!rest_.starts_with(text)) return false;
  rest_.remove_prefix(text.size());
  return true;
}

bool HashCursor::Number(uint32_t& value) {
  const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
  return error == std::errc() && Literal(std::to_string(value));
}

bool HashCursor::Base64(MutableBytes out) {
  const std::string_view text = rest_.substr(0, DivideUp(4 * out.size(), 3));
  size_t size = 0;
  // libsodium 1.0.18 reads a byte over 127 as '/'.
  return !text.empty() && IsAscii(text) &&
         sodium_base642bin(out.data(), out.size(), text.data(), text.size(), nullptr, &size,
                           nullptr, kBase64) == 0 &&
         size == out.size() && Literal(text);
}

bool HashCursor::AllBase64(SecretBytes& out) {
  out.resize(std::min(rest_.find_first_of("$="), rest_.size()) * 3 / 4);
  return Base64(out);
}

std::string_view HashCursor::Until(char end) {
  const std::string_view field = rest_.substr(0, rest_.find(end));
  rest_.remove_prefix(field.size());
  return field;
}

}  // namespace darkmatter
