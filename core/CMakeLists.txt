add_library(dm_base base/bytes.cc base/random.cc base/secret.cc base/status.cc)
target_link_libraries(dm_base PUBLIC absl::status absl::statusor fmt::fmt PkgConfig::sodium)

add_subdirectory(rfc9497)
