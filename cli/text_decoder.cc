#include "cli/text_decoder.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace darkmatter {
namespace {

constexpr bool IsHighSurrogate(int32_t unit) { return (unit & 0xfc00) == 0xd800; }
constexpr bool IsLowSurrogate(int32_t unit) { return (unit & 0xfc00) == 0xdc00; }

Status UnpairedSurrogate() { return BadInput("the UTF-16 text has an unpaired surrogate"); }

// Append, at the speed of memcpy: every byte of a bulk job passes here.
void Copy(ByteView bytes, SecretBytes& out) {
  out.resize(out.size() + bytes.size());
  std::copy_backward(bytes.begin(), bytes.end(), out.end());
}

void AppendCharacter(SecretBytes& out, int32_t code_point) {
  const size_t end = out.size();
  out.resize(end + 4);
  out.resize(end + utf8proc_encode_char(code_point, &out[end]));
}

}  // namespace

Status TextDecoder::Feed(ByteView bytes, SecretBytes& out) {
  if (encoding_ == Encoding::kBytes) {
    Copy(bytes, out);
    return OkStatus();
  }
  Copy(bytes, held_);
  if (encoding_ == Encoding::kUndecided) Decide();
  if (encoding_ == Encoding::kUndecided) return OkStatus();
  if (encoding_ != Encoding::kBytes) return DrainUtf16(out);
  Copy(std::exchange(held_, {}), out);
  return OkStatus();
}

Status TextDecoder::Finish(SecretBytes& out) {
  if (encoding_ == Encoding::kUndecided) Copy(std::exchange(held_, {}), out);
  if (held_.size() % 2 != 0) return BadInput("the UTF-16 text ends after an odd number of bytes");
  return held_.empty() ? OkStatus() : UnpairedSurrogate();
}

// Stays undecided while the bytes so far could still become a mark.
void TextDecoder::Decide() {
  constexpr std::array<std::pair<std::string_view, Encoding>, 3> kMarks = {
      {{"\xef\xbb\xbf", Encoding::kBytes},
       {"\xff\xfe", Encoding::kUtf16Little},
       {"\xfe\xff", Encoding::kUtf16Big}}};
  const std::string_view start = ByteView(held_).chars();
  for (const auto& [mark, encoding] : kMarks) {
    if (start.starts_with(mark)) {
      held_.erase(held_.begin(), held_.begin() + std::ssize(mark));
      encoding_ = encoding;
      mark_ = mark;
      return;
    }
    if (mark.starts_with(start)) return;
  }
  encoding_ = Encoding::kBytes;
}

Status TextDecoder::DrainUtf16(SecretBytes& out) {
  const size_t high_byte = encoding_ == Encoding::kUtf16Big ? 0 : 1;
  const auto unit_at = [&](size_t at) {
    return held_[at + high_byte] << 8 | held_[at + 1 - high_byte];
  };
  size_t at = 0;
  for (; at + 2 <= held_.size(); at += 2) {
    int32_t code_point = unit_at(at);
    if (IsLowSurrogate(code_point)) return UnpairedSurrogate();
    if (IsHighSurrogate(code_point)) {
      if (at + 4 > held_.size()) break;
      at += 2;
      if (!IsLowSurrogate(unit_at(at))) return UnpairedSurrogate();
      code_point = 0x10000 + ((code_point & 0x3ff) << 10 | (unit_at(at) & 0x3ff));
    }
    AppendCharacter(out, code_point);
  }
  held_.erase(held_.begin(), held_.begin() + static_cast<ptrdiff_t>(at));
  return OkStatus();
}

StatusOr<SecretBytes> DecodeText(ByteView bytes) {
  TextDecoder decoder;
  SecretBytes text;
  DM_TRY(decoder.Feed(bytes, text));
  DM_TRY(decoder.Finish(text));
  return text;
}

SecretBytes EncodeText(ByteView text, std::string_view mark, bool with_mark) {
  SecretBytes out;
  if (with_mark) Copy(mark, out);
  if (mark.size() != 2) {
    Copy(text, out);
    return out;
  }
  const int first_shift = mark == "\xfe\xff" ? 8 : 0;
  const auto put = [&](int32_t unit) {
    for (const int shift : {first_shift, 8 - first_shift}) out.push_back(unit >> shift & 0xff);
  };
  while (!text.empty()) {
    int32_t code_point = 0;
    const auto size = utf8proc_iterate(text.data(), std::ssize(text), &code_point);
    DM_CHECK(size > 0);
    text = text.subspan(size);
    if (code_point >= 0x10000) put(0xd800 | (code_point - 0x10000) >> 10);
    put(code_point >= 0x10000 ? 0xdc00 | (code_point & 0x3ff) : code_point);
  }
  return out;
}

StatusOr<SecretBytes> FromWindows1252(ByteView bytes) {
  constexpr std::u32string_view kFrom0x80 = {U"€\0‚ƒ„…†‡ˆ‰Š‹Œ\0Ž\0\0‘’“”•–—˜™š›œ\0žŸ",
                                             32};  // The rest is Latin-1.
  SecretBytes text;
  for (const uint8_t byte : bytes) {
    const char32_t character = byte >= 0x80 && byte < 0xa0 ? kFrom0x80[byte - 0x80] : byte;
    if (character == 0 && byte != 0) {
      return BadInput("the text is neither UTF-8 nor Windows-1252; convert the file to UTF-8");
    }
    AppendCharacter(text, static_cast<int32_t>(character));
  }
  return text;
}

}  // namespace darkmatter
