darkmatter_test(signature_test
  SOURCES engine_test.cc known_answer_test.cc signature_test.cc
  LIBRARIES dm_signature)

if(NOT DARKMATTER_SANITIZE)
  add_executable(signature_constant_time constant_time.cc)
  target_link_libraries(signature_constant_time PRIVATE dm_signature)
  set_target_properties(signature_constant_time PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  set(memcheck ${VALGRIND} --quiet --error-exitcode=1 $<TARGET_FILE:signature_constant_time>)
  foreach(level portable avx2 avx512)
    add_test(NAME signature_constant_time_${level} COMMAND ${memcheck} ${level})
    set_tests_properties(signature_constant_time_${level} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
  add_test(NAME signature_constant_time_sees_a_leak COMMAND ${memcheck} portable leak)
  set_tests_properties(signature_constant_time_sees_a_leak PROPERTIES
    PASS_REGULAR_EXPRESSION "Conditional jump or move depends on uninitialised")
endif()
