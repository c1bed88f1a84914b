darkmatter_test(core_test
  SOURCES algebra_test.cc oprf_test.cc plain.cc primitives_test.cc proof_test.cc
    transcript_test.cc
  LIBRARIES dm_core)

# The same objects that the programs link, so it is the shipped machine code that is checked.
if(NOT DARKMATTER_SANITIZE)
  find_program(VALGRIND valgrind REQUIRED)
  add_executable(constant_time constant_time.cc)
  target_link_libraries(constant_time PRIVATE dm_core)
  set_target_properties(constant_time PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  set(memcheck ${VALGRIND} --quiet --error-exitcode=1
      --suppressions=${CMAKE_CURRENT_SOURCE_DIR}/constant_time.supp $<TARGET_FILE:constant_time>)
  foreach(level portable avx2 avx512)
    add_test(NAME constant_time_${level} COMMAND ${memcheck} ${level})
    set_tests_properties(constant_time_${level} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
  add_test(NAME constant_time_sees_a_leak COMMAND ${memcheck} portable leak)
  set_tests_properties(constant_time_sees_a_leak PROPERTIES
    PASS_REGULAR_EXPRESSION "Conditional jump or move depends on uninitialised")
endif()
