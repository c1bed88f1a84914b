add_library(dm_store
  address.cc admin.cc bundle.cc client_entry.cc clients.cc config.cc config_text.cc credential.cc
  fields.cc files.cc home.cc key_file.cc keys.cc names.cc pins.cc quota.cc ticket_key.cc tls.cc)
target_link_libraries(dm_store
  PUBLIC dm_base dm_core dm_rfc9497
  PRIVATE absl::strings OpenSSL::Crypto PkgConfig::toml)
