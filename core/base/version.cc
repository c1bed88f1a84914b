#include "core/base/version.h"

namespace darkmatter {

std::string_view Version() { return DARKMATTER_VERSION; }

}  // namespace darkmatter
