# eplc_embedded: runtime/ and the folders of targets/, as data.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/* *)
list(FILTER files EXCLUDE REGEX "^(runtime/CMakeLists.txt|targets/CMakeLists.txt|targets/embedded\\..*)$")

set(n 0)
foreach(file ${files})
  math(EXPR n "${n} + 1")
  string(APPEND definitions "EPLC_EMBED(${n}, \"${PROJECT_SOURCE_DIR}/${file}\")\n")
  string(APPEND entries "      {\"${file}\", {eplc_begin_${n}, eplc_end_${n}}},\n")
endforeach()
configure_file(embedded.cpp.in embedded.cpp @ONLY)

list(TRANSFORM files PREPEND ${PROJECT_SOURCE_DIR}/)
add_library(eplc_embedded STATIC ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp PROPERTIES OBJECT_DEPENDS "${files}")
# A compiler cache does not see the files that the assembler reads.
set_target_properties(eplc_embedded PROPERTIES CXX_COMPILER_LAUNCHER "")
