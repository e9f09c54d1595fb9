# What a project gets that adds eplc's sources, as FetchContent does. That project may be for a microcontroller, and
# needs eplc while it is being configured. So eplc is built now, for this machine, in a build tree of its own.
set(EPLC_EXECUTABLE "" CACHE FILEPATH "An eplc to use in place of building one")

function(_eplc_run_for_this_machine)
  set(variables CC CXX CFLAGS CXXFLAGS LDFLAGS CMAKE_TOOLCHAIN_FILE PKG_CONFIG_LIBDIR PKG_CONFIG_SYSROOT_DIR)
  list(TRANSFORM variables PREPEND --unset=)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env ${variables} ${CMAKE_COMMAND} ${ARGN} RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "eplc did not build. On Debian 12, this installs what it needs:\n"
                        "  ${CMAKE_CURRENT_SOURCE_DIR}/dev install")
  endif()
endfunction()

set(eplc_program ${EPLC_EXECUTABLE})
if(NOT eplc_program)
  set(eplc_tree ${CMAKE_CURRENT_BINARY_DIR}/native)
  set(eplc_program ${eplc_tree}/bin/eplc)
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  if(NOT EXISTS ${eplc_program})
    message(STATUS "Building eplc, which takes a few minutes once")
    _eplc_run_for_this_machine(-S ${CMAKE_CURRENT_SOURCE_DIR} -B ${eplc_tree} --preset release -DEPLC_TESTS=OFF)
  endif()
  _eplc_run_for_this_machine(--build ${eplc_tree} --target eplc --parallel ${cores})
endif()

add_executable(eplc::eplc IMPORTED GLOBAL)
set_target_properties(eplc::eplc PROPERTIES IMPORTED_LOCATION ${eplc_program})
include(${CMAKE_CURRENT_LIST_DIR}/pipeline.cmake)
