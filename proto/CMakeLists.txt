# dm_proto holds the messages. dm_grpc adds the services' skeletons, which only the daemons need.
foreach(name common dealer oprf peer sets)
  set(proto ${CMAKE_CURRENT_SOURCE_DIR}/darkmatter/v1/${name}.proto)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/darkmatter/v1/${name})
  add_custom_command(
    OUTPUT ${stem}.pb.cc ${stem}.pb.h ${stem}.grpc.pb.cc ${stem}.grpc.pb.h
    COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=. --grpc_out=.
            --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> ${proto}
    DEPENDS ${proto} darkmatter/v1/common.proto)
  list(APPEND messages ${stem}.pb.cc)
  if(NOT name STREQUAL common)
    list(APPEND services ${stem}.grpc.pb.cc)
  endif()
endforeach()

set(health grpc/health/v1/health)
add_custom_command(
  OUTPUT ${health}.pb.cc ${health}.pb.h
  COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=. ${health}.proto
  DEPENDS ${health}.proto)

add_library(dm_proto ${messages})
target_include_directories(dm_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(dm_proto PUBLIC protobuf::libprotobuf)

add_library(dm_grpc ${services} ${health}.pb.cc)
target_link_libraries(dm_grpc PUBLIC dm_proto gRPC::grpc++)

target_compile_options(dm_proto PRIVATE -w)
target_compile_options(dm_grpc PRIVATE -w -O1)
