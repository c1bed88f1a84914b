set(stem ${CMAKE_CURRENT_BINARY_DIR}/two_party)
add_custom_command(
  OUTPUT ${stem}.pb.cc ${stem}.pb.h
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR}/proto -I ${PROJECT_SOURCE_DIR}
          --cpp_out=${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/two_party.proto
  DEPENDS two_party.proto)
set_source_files_properties(${stem}.pb.cc PROPERTIES COMPILE_OPTIONS "-w;-O1")

add_executable(darkmatter-two-party
  first.cc main.cc player.cc second.cc shares.cc ${stem}.pb.cc)
target_include_directories(darkmatter-two-party SYSTEM PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(darkmatter-two-party PRIVATE dm_cli_input dm_client dm_daemon dm_server)
