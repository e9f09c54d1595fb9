# The target `sanitized`: eplc_address (ASan and UBSan), eplc_thread (TSan) and the fuzzers. Some folders are compiled
# again with checks, and linked ahead of the ordinary libraries. All of them would not fit the time that the tests have.
set(EPLC_SANITIZED "" CACHE STRING "More folders to compile with ASan and UBSan, as regular expressions: .* is all")
set(address_folders syntax operators host text threads pack bulk link store ${EPLC_SANITIZED})
set(thread_folders host text threads)

set(address_checks -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
set(thread_checks -g1 -fsanitize=thread)

# Sets KIND_libraries to a checked copy of each LIBRARY's folders, and then the libraries themselves.
function(eplc_checked_libraries kind)
  set(copies)
  list(JOIN ${kind}_folders "|" folders)
  foreach(library ${ARGN})
    get_target_property(sources ${library} SOURCES)
    list(FILTER sources INCLUDE REGEX "/(${folders})/[^/]*$")
    if(NOT sources)
      continue()
    endif()
    set(copy ${library}_${kind})
    add_library(${copy} STATIC EXCLUDE_FROM_ALL ${sources})
    target_compile_options(${copy} PRIVATE -O0 ${${kind}_checks})
    target_compile_definitions(${copy} PRIVATE $<TARGET_PROPERTY:${library},COMPILE_DEFINITIONS>)
    target_include_directories(${copy} SYSTEM PRIVATE $<TARGET_PROPERTY:${library},INCLUDE_DIRECTORIES>)
    eplc_join_sources(${copy})
    # clang-tidy has seen these sources in their own library.
    set_target_properties(${copy} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    list(APPEND copies ${copy})
  endforeach()
  set(${kind}_libraries ${copies} ${ARGN} PARENT_SCOPE)
endfunction()

eplc_checked_libraries(address eplc_codegen eplc_placement eplc_optimizer eplc_frontend eplc_ir eplc_host)
eplc_checked_libraries(thread eplc_host)

add_custom_target(sanitized)
add_test(NAME sanitized.build COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target sanitized)
set_tests_properties(sanitized.build PROPERTIES FIXTURES_SETUP sanitized RUN_SERIAL ON)

get_target_property(program_libraries eplc LINK_LIBRARIES)
list(FILTER program_libraries INCLUDE REGEX "^eplc_")
foreach(kind address thread)
  add_executable(eplc_${kind} EXCLUDE_FROM_ALL $<TARGET_OBJECTS:eplc>)
  set_target_properties(eplc_${kind} PROPERTIES LINKER_LANGUAGE CXX ENABLE_EXPORTS ON)
  target_link_libraries(eplc_${kind} PRIVATE ${${kind}_libraries} ${program_libraries})
  target_link_options(eplc_${kind} PRIVATE ${${kind}_checks})
  add_dependencies(sanitized eplc_${kind})
endforeach()

add_subdirectory(fuzz EXCLUDE_FROM_ALL)

# Random programs with checks in the compiler, the runtime and the generated code.
function(eplc_sanitized_sweep kind flags)
  eplc_program_test(sanitized.${kind} ${Python3_EXECUTABLE} tests/random/sweep.py --programs 1 --size 6 --jobs 1
                    --eplc $<TARGET_FILE:eplc_${kind}> --reference $<TARGET_FILE:eplc> "--flags=${flags}"
                    --cases ${PROJECT_BINARY_DIR}/random ${ARGN})
  set_tests_properties(sanitized.${kind} PROPERTIES FIXTURES_REQUIRED sanitized)
endfunction()

eplc_sanitized_sweep(address "-fsanitize=address,undefined -fno-sanitize-recover=all"
                     optimizer columns placed fleet bounded)
eplc_sanitized_sweep(thread -fsanitize=thread threads_by_key threads_by_statement)
