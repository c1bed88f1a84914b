# dm_wire has no gRPC in it, so that the fuzzers and ThreadSanitizer can see all of it.
add_library(dm_wire allowance.cc log.cc messages.cc process.cc sealing.cc tickets.cc)
target_link_libraries(dm_wire PUBLIC dm_core dm_proto dm_store PRIVATE spdlog::spdlog)

add_library(dm_rpc connection.cc)
target_link_libraries(dm_rpc PUBLIC dm_wire PRIVATE gRPC::grpc++)

# What only the daemons link.
add_library(dm_daemon daemon_main.cc gate.cc listener.cc)
target_link_libraries(dm_daemon PUBLIC dm_grpc dm_rpc PRIVATE Boost::headers CLI11::CLI11)
set_source_files_properties(daemon_main.cc PROPERTIES COMPILE_OPTIONS -O1)
