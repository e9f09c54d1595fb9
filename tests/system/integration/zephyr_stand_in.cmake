# As much of Zephyr's build as a module of eplc uses. Like Zephyr, it gives every library every include folder, and C++11.
cmake_minimum_required(VERSION 3.21)
project(app LANGUAGES CXX)

add_library(zephyr_interface INTERFACE)
target_compile_options(zephyr_interface INTERFACE -std=c++11 -Os -Wall -fno-exceptions -fno-rtti -ffunction-sections)

macro(zephyr_library_named name)
  set(ZEPHYR_CURRENT_LIBRARY ${name})
  add_library(${name} STATIC "")
  target_link_libraries(${name} PUBLIC zephyr_interface)
endmacro()

function(zephyr_library_sources)
  target_sources(${ZEPHYR_CURRENT_LIBRARY} PRIVATE ${ARGN})
endfunction()

function(zephyr_include_directories)
  target_include_directories(zephyr_interface INTERFACE ${ARGN})
endfunction()

file(STRINGS .config settings REGEX "^CONFIG_.*=y$")
foreach(setting ${settings})
  string(REPLACE "=y" "" name ${setting})
  set(${name} y)
endforeach()

foreach(module ${EXTRA_ZEPHYR_MODULES})
  cmake_path(GET module FILENAME name)
  add_subdirectory(${module}/zephyr ${name})
endforeach()
