// The id of a ristretto255 key, which anyone can compute (docs/suites.md).
#pragma once

#include "core/base/bytes.h"
#include "core/oprf/suite.h"
#include "core/rfc9497/mode.h"

namespace darkmatter {

KeyId RistrettoKeyId(rfc9497::Mode mode, ByteView public_key);

}  // namespace darkmatter
