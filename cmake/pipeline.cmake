# eplc_add_pipeline(NAME QUERIES FILE... SYSTEM FILE [HOST FILE...] [DEFINES NAME=VALUE...] [LOCK FILE]
#                   [OPTIONS OPTION...] [LIBRARIES NODE...])
#
# The target NAME builds the plan report and each node's program in the folder NAME of the build tree. NAME::NODE is the
# library of one of LIBRARIES, built by this project's toolchain; with any of those, NAME is built only on request.
# All are made again when a file that eplc read changes.
cmake_policy(VERSION 3.21)

function(eplc_add_pipeline name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SYSTEM;LOCK" "QUERIES;HOST;DEFINES;OPTIONS;LIBRARIES")
  if(NOT arg_QUERIES OR NOT arg_SYSTEM OR arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "usage: eplc_add_pipeline(NAME QUERIES FILE... SYSTEM FILE [HOST FILE...] "
                        "[DEFINES NAME=VALUE...] [LOCK FILE] [OPTIONS OPTION...] [LIBRARIES NODE...])")
  endif()

  get_target_property(eplc eplc::eplc IMPORTED_LOCATION)
  list(TRANSFORM arg_HOST PREPEND --host=)
  list(TRANSFORM arg_DEFINES PREPEND -D)
  # Without a lock, the plan must not depend on what this build tree held before.
  set(lock --replan)
  if(arg_LOCK)
    set(lock --lock ${arg_LOCK})
  endif()
  set(compile ${eplc} compile ${arg_QUERIES} --system ${arg_SYSTEM} ${arg_HOST} ${arg_DEFINES} ${lock} ${arg_OPTIONS})

  set(work ${CMAKE_CURRENT_BINARY_DIR}/${name}.eplc)
  _eplc_write_sources(${work}/latest inputs ${compile})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${eplc} ${inputs})
  foreach(node ${arg_LIBRARIES})
    _eplc_add_library(${name} ${node} ${work})
  endforeach()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${folder}/plan.json COMMAND ${compile} -o ${folder} DEPENDS ${eplc} ${inputs}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMENT "Building the nodes of ${name}" VERBATIM)
  if(arg_LIBRARIES)
    add_custom_target(${name} DEPENDS ${folder}/plan.json)
  else()
    add_custom_target(${name} ALL DEPENDS ${folder}/plan.json)
  endif()
endfunction()

# Runs the command that follows, and sets the variable `result` to the files that it read.
function(_eplc_write_sources folder result)
  execute_process(COMMAND ${ARGN} --sources-only --list-inputs -o ${folder}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} OUTPUT_VARIABLE inputs OUTPUT_STRIP_TRAILING_WHITESPACE
    RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "eplc compile failed (${status}); its messages are above")
  endif()
  string(REPLACE "\n" ";" inputs "${inputs}")
  set(${result} ${inputs} PARENT_SCOPE)
endfunction()

# eplc writes all of a folder anew, so the library is built from a copy in which only changed files are new.
function(_eplc_add_library name node work)
  if(NOT EXISTS ${work}/latest/${node}/CMakeLists.txt)
    message(FATAL_ERROR "eplc_add_pipeline(${name}): the system has no node '${node}' with a program")
  endif()
  file(GLOB_RECURSE files RELATIVE ${work}/latest ${work}/latest/${node}/*)
  foreach(file ${files})
    cmake_path(GET file PARENT_PATH parent)
    file(MAKE_DIRECTORY ${work}/sources/${parent})
    file(COPY_FILE ${work}/latest/${file} ${work}/sources/${file} ONLY_IF_DIFFERENT)
  endforeach()
  add_subdirectory(${work}/sources/${node} ${work}/objects/${node})
  string(REPLACE "-" "_" symbol ${node})
  add_library(${name}::${node} ALIAS ${symbol}_fragment)
endfunction()
