# A libFuzzer program for each NAME_fuzz.cpp; tests/fuzz/run builds and runs them.
file(GLOB decoders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/host/pack/*.cpp
                                     ${PROJECT_SOURCE_DIR}/runtime/host/bulk/*.cpp
                                     ${PROJECT_SOURCE_DIR}/runtime/host/bulk/*/*.cpp)
set(checks -fsanitize=address,undefined -fno-sanitize-recover=all)

# The decoders are compiled again, with checks. All else comes from the library.
add_library(eplc_checked_decoders STATIC ${decoders})
target_compile_options(eplc_checked_decoders PUBLIC -O1 -g1 -fsanitize=fuzzer-no-link ${checks})
target_link_libraries(eplc_checked_decoders PUBLIC eplc_host)
eplc_join_sources(eplc_checked_decoders)

file(GLOB sources CONFIGURE_DEPENDS *_fuzz.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE eplc_checked_decoders)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer ${checks})
endforeach()
