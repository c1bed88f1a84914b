#pragma once

#include <string_view>

namespace darkmatter {

// The release, such as "1.2.0".
std::string_view Version();

}  // namespace darkmatter
