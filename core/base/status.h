// Errors. A message names the cause and, where there is one, the way out. It never holds a secret.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <fmt/core.h>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace darkmatter {

using absl::OkStatus;
using absl::Status;
using absl::StatusOr;

// A function that makes errors of one code from a format string.
struct ErrorKind {
  absl::StatusCode code;

  template <typename... Args>
  Status operator()(fmt::format_string<Args...> format, Args&&... args) const {
    return {code, fmt::format(format, std::forward<Args>(args)...)};
  }
};

// Bad usage, or an input, file or message that is malformed.
inline constexpr ErrorKind BadInput{absl::StatusCode::kInvalidArgument};
// A key that is not there.
inline constexpr ErrorKind NotFound{absl::StatusCode::kNotFound};
// A credential that is missing, wrong or revoked.
inline constexpr ErrorKind Unauthenticated{absl::StatusCode::kUnauthenticated};
// A known party that asks for what it may not have, or cheats.
inline constexpr ErrorKind Denied{absl::StatusCode::kPermissionDenied};
// A request that is well formed but wrong in this state; repeating it will not help.
inline constexpr ErrorKind Refused{absl::StatusCode::kFailedPrecondition};
// A limit on memory or streams. For quotas see OverQuota.
inline constexpr ErrorKind Overloaded{absl::StatusCode::kResourceExhausted};
// A party, port or disk that cannot be used now; trying later may help.
inline constexpr ErrorKind Unavailable{absl::StatusCode::kUnavailable};

// RESOURCE_EXHAUSTED, with the time after which the same request would be within its quota.
Status OverQuota(std::string_view message, std::chrono::milliseconds wait);
std::optional<std::chrono::milliseconds> QuotaWait(const Status& status);

inline std::string_view Message(const Status& status) {
  return {status.message().data(), status.message().size()};
}

// The same error, with "context: " before its message.
Status WithContext(std::string_view context, const Status& status);

// The programs' exit code: 0 for success, 2 for BadInput, 4 for OverQuota and 3 for the rest.
int ExitCode(const Status& status);

[[noreturn]] void CheckFailed(const char* condition, const char* file, int line);

}  // namespace darkmatter

// Aborts on a broken invariant, in every build. Never for anything that an input can cause.
#define DM_CHECK(condition) \
  ((condition) ? static_cast<void>(0) : ::darkmatter::CheckFailed(#condition, __FILE__, __LINE__))

// Returns the error of a Status.
#define DM_TRY(expression)                                                       \
  do {                                                                           \
    if (::absl::Status dm_error = (expression); !dm_error.ok()) return dm_error; \
  } while (false)

// Returns the error of a StatusOr, or else moves its value into `target`, which may declare it.
#define DM_ASSIGN(target, ...) DM_ASSIGN_VIA(DM_JOIN(dm_result_, __LINE__), target, __VA_ARGS__)
// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define DM_ASSIGN_VIA(result, target, ...)  \
  auto result = (__VA_ARGS__);              \
  if (!result.ok()) return result.status(); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define DM_JOIN(a, b) DM_JOIN_EXPANDED(a, b)
#define DM_JOIN_EXPANDED(a, b) a##b
