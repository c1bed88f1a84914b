add_library(dm_rfc9497 client.cc group.cc hashes.cc mode.cc proof.cc server.cc)
target_link_libraries(dm_rfc9497 PUBLIC dm_base)
