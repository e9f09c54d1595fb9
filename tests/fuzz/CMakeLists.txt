# A libFuzzer program for each NAME_fuzz.cpp. A test replays its seeds, or some random bytes; `run` fuzzes in earnest.
add_library(eplc_fuzz_target STATIC target.cpp ../unit/placement/planned.cpp)
target_compile_options(eplc_fuzz_target PUBLIC -O0 ${address_checks})
target_link_libraries(eplc_fuzz_target PUBLIC ${address_libraries})
target_precompile_headers(eplc_fuzz_target PRIVATE target.h <functional> <map> <memory> <optional> <set> <variant>)

file(GLOB sources CONFIGURE_DEPENDS *_fuzz.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE eplc_fuzz_target)
  target_precompile_headers(${name} REUSE_FROM eplc_fuzz_target)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer,address,undefined LINKER:--as-needed
                                      LINKER:--undefined=LLVMFuzzerTestOneInput)
  add_dependencies(sanitized ${name})

  string(REGEX REPLACE "_fuzz$" "" short_name ${name})
  file(GLOB seeds CONFIGURE_DEPENDS seeds/${short_name}/*)
  if(NOT seeds)
    set(seeds -runs=200 -seed=1)
  endif()
  add_test(NAME fuzz.${short_name} COMMAND ${name} ${seeds})
  set_tests_properties(fuzz.${short_name} PROPERTIES FIXTURES_REQUIRED sanitized)
endforeach()

# The driver is a program, and no library.
target_sources(catalogue_fuzz PRIVATE ../../driver/catalogue/identity.cpp ../../driver/catalogue/records.cpp)
target_sources(power_log_fuzz PRIVATE ../../driver/calibrate/power_log.cpp)
