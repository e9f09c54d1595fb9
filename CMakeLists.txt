cmake_minimum_required(VERSION 3.25)
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(cmake/subproject.cmake)
  return()
endif()
project(eplc VERSION 0.3.0 DESCRIPTION "A compiler of stream queries for devices" LANGUAGES C CXX)

option(EPLC_WERROR "Treat warnings as errors" OFF)
option(EPLC_UNITY "Compile the sources of each folder together" ON)
option(EPLC_TESTS "Build the tests" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(fmt REQUIRED)
find_package(Clang 19.1 REQUIRED QUIET CONFIG HINTS /usr/lib/llvm-19/lib/cmake/clang)

# Clang as a library. It finds its own headers and its linker from the path of its program.
add_library(eplc_clang INTERFACE)
target_include_directories(eplc_clang SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
target_compile_definitions(eplc_clang INTERFACE EPLC_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang++")
target_link_libraries(eplc_clang INTERFACE clang-cpp LLVM)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off
                    $<$<BOOL:${EPLC_WERROR}>:-Werror>)
# Clang 19 reports a deprecation inside the stable sort of libstdc++ 12.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
include_directories(${PROJECT_SOURCE_DIR})

# eplc_join_sources(TARGET): the sources of each folder compile as one unit, which takes a quarter of the time.
# So a name in an unnamed namespace must be unique in its folder. -DEPLC_UNITY=OFF compiles each file by itself.
function(eplc_join_sources target)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${EPLC_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

# eplc_library(NAME DEPENDENCY...): every .cpp file under the current folder, as eplc_NAME.
function(eplc_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(eplc_${name} STATIC ${sources})
  target_link_libraries(eplc_${name} PUBLIC ${ARGN})
  eplc_join_sources(eplc_${name})
endfunction()

foreach(folder ir frontend optimizer targets placement codegen runtime driver)
  add_subdirectory(${folder})
endforeach()

include(cmake/install.cmake)

if(EPLC_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench/bulk)
endif()
