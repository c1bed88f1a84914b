find_package(GTest CONFIG REQUIRED)

add_library(dm_test_support support/support.cc)
target_link_libraries(dm_test_support PUBLIC dm_base GTest::gmock nlohmann_json::nlohmann_json)

# darkmatter_test(NAME SOURCES file... LIBRARIES target...): one GoogleTest program, which runs
# from the top of the source tree.
function(darkmatter_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} dm_test_support GTest::gmock_main)
  target_compile_options(${name} PRIVATE -O1)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

foreach(folder core gates rfc9497 store ledger client cli set signature)
  add_subdirectory(${folder})
endforeach()
