// Undoes what editors and Windows shells do to text. A byte order mark is dropped, UTF-16 that
// begins with one becomes UTF-8, and any other bytes pass as they are.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/base/bytes.h"
#include "core/base/secret.h"
#include "core/base/status.h"

namespace darkmatter {

// Takes the text in pieces, cut anywhere. Both calls append to `out`, and are BadInput for broken
// UTF-16; `out` then holds all that came before the fault, and the decoder is spent.
class TextDecoder {
 public:
  Status Feed(ByteView bytes, SecretBytes& out);
  Status Finish(SecretBytes& out);

  // The byte order mark that was dropped, if any.
  std::string_view mark() const { return mark_; }

 private:
  enum class Encoding { kUndecided, kBytes, kUtf16Little, kUtf16Big };

  void Decide();
  Status DrainUtf16(SecretBytes& out);

  Encoding encoding_ = Encoding::kUndecided;
  std::string_view mark_;
  SecretBytes held_;  // The start of a byte order mark, or of a UTF-16 character.
};

// The whole of a text at once.
StatusOr<SecretBytes> DecodeText(ByteView bytes);

// The way back: whole characters from a decoder that dropped this mark, as they were before.
SecretBytes EncodeText(ByteView text, std::string_view mark, bool with_mark);

// As UTF-8. BadInput for any of the five bytes that Windows-1252 leaves undefined.
StatusOr<SecretBytes> FromWindows1252(ByteView bytes);

}  // namespace darkmatter
