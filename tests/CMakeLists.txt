find_package(doctest REQUIRED)
add_library(eplc_test_main OBJECT unit/main.cpp)

# One program for each folder of tests/unit, linked with the library of that name and those that feed it.
function(eplc_unit_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${folder}_test ${sources})
  target_link_libraries(${folder}_test PRIVATE eplc_test_main doctest::doctest)
  foreach(library ${ARGN})
    target_link_libraries(${folder}_test PRIVATE $<TARGET_NAME_IF_EXISTS:eplc_${library}>)
  endforeach()
  add_test(NAME unit.${folder} COMMAND ${folder}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

eplc_unit_tests(ir ir)
eplc_unit_tests(frontend frontend)
eplc_unit_tests(host_headers host_headers)
eplc_unit_tests(optimizer optimizer frontend)
eplc_unit_tests(placement placement optimizer frontend)
eplc_unit_tests(codegen codegen optimizer frontend host)
eplc_unit_tests(core host)
eplc_unit_tests(codec host)
eplc_unit_tests(sketch)
eplc_unit_tests(host host)
eplc_unit_tests(bulk host)
eplc_unit_tests(load host)

# Tests of the built program. They run from the root, find it in EPLC, and keep compiled queries out of the user's cache.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
function(eplc_program_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "EPLC=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/eplc;XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache;PYTHONDONTWRITEBYTECODE=1"
    ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:${PROJECT_BINARY_DIR}/influxdb/usr/bin")
endfunction()

file(GLOB folders CONFIGURE_DEPENDS cases/*)
foreach(folder ${folders})
  cmake_path(GET folder FILENAME name)
  if(IS_DIRECTORY ${folder})
    eplc_program_test(cases.${name} ${Python3_EXECUTABLE} tests/run_cases.py ${folder})
  endif()
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS system/*_test.py)
foreach(script ${scripts})
  cmake_path(GET script STEM name)
  string(REGEX REPLACE "_test$" "" name ${name})
  eplc_program_test(system.${name} ${Python3_EXECUTABLE} ${script})
endforeach()

eplc_program_test(system.planted ${Python3_EXECUTABLE} tests/random/planted_test.py)

# Its nodes measure their own load, which another test would add to.
set_tests_properties(system.live_load PROPERTIES RUN_SERIAL ON)

include(sanitizers.cmake)
