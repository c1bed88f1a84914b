add_library(dm_signature
  batch.cc challenge.cc hash.cc kernels.cc keys.cc kkw.cc lowmc.cc lowmc_circuit.cc owf_circuit.cc
  owf_tape.cc parameters.cc signature.cc tree.cc trit_bytes.cc workers.cc)
target_link_libraries(dm_signature PUBLIC dm_core PRIVATE dm_shared PkgConfig::highway Threads::Threads)
target_compile_options(dm_signature PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)

# The same Highway targets as core/kernels. At -O2 the loops over a block's words stay rolled.
get_source_file_property(targets ../kernels/kernels.cc DIRECTORY .. COMPILE_DEFINITIONS)
set_source_files_properties(kernels.cc PROPERTIES COMPILE_DEFINITIONS "${targets}" COMPILE_OPTIONS -O3)

# GCC cannot build a std::array of NEON vectors unless the whole file has the target's features. It
# uses none of those instructions unasked, so the portable code still runs anywhere.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set_property(SOURCE kernels.cc APPEND PROPERTY COMPILE_OPTIONS -march=armv8-a+crypto)
endif()
