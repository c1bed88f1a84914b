// What most tests need: assertions on statuses, hex, seeded bytes and scratch folders.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <random>
#include <string>
#include <string_view>

#include "core/base/bytes.h"
#include "core/base/secret.h"
#include "core/base/status.h"

namespace darkmatter {

inline const Status& StatusOf(const Status& status) { return status; }
template <typename T>
const Status& StatusOf(const StatusOr<T>& result) {
  return result.status();
}

#define ASSERT_OK(...) ASSERT_EQ(::darkmatter::StatusOf(__VA_ARGS__), ::absl::OkStatus())
#define EXPECT_OK(...) EXPECT_EQ(::darkmatter::StatusOf(__VA_ARGS__), ::absl::OkStatus())

// EXPECT_TRUE(Fails(result, BadInput, "part of the message")).
testing::AssertionResult Fails(const Status& status, ErrorKind kind, std::string_view text);
template <typename T>
testing::AssertionResult Fails(const StatusOr<T>& result, ErrorKind kind, std::string_view text) {
  return Fails(result.status(), kind, text);
}

// The value of a result that must be good; otherwise the test fails there.
template <typename T>
T Must(StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

std::string FromHex(std::string_view hex);
Seed SeedFromHex(std::string_view hex);

std::string SeededBytes(std::mt19937_64& random, size_t size);
Seed SeededSeed(std::mt19937_64& random);

// A new empty folder, removed with its contents.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace darkmatter
