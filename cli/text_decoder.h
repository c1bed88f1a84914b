// Undoes what editors and Windows shells do to text. A byte order mark is dropped, UTF-16 that
// begins with one becomes UTF-8, and any other bytes pass as they are.
#pragma once

#include <cstdint>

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

 private:
  enum class Encoding { kUndecided, kBytes, kUtf16Little, kUtf16Big };

  void Decide();
  Status DrainUtf16(SecretBytes& out);

  Encoding encoding_ = Encoding::kUndecided;
  SecretBytes held_;  // The start of a byte order mark, or of a UTF-16 character.
};

// The whole of a text at once.
StatusOr<SecretBytes> DecodeText(ByteView bytes);

}  // namespace darkmatter
