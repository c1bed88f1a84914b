// The daemons' log, on standard error. It never holds a secret, an input or a tweak, and text that
// a client chose goes through Quoted first.
#pragma once

#include <string_view>

namespace darkmatter {

void LogInfo(std::string_view message);
void LogWarning(std::string_view message);
void LogError(std::string_view message);

}  // namespace darkmatter
