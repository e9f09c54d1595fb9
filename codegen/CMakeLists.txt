# toolchain/ is a library of its own, so that only its users link Clang.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/codegen/toolchain/")
add_library(eplc_codegen STATIC ${sources})
target_link_libraries(eplc_codegen PUBLIC eplc_ir eplc_embedded eplc_toolchain eplc_placement)
eplc_join_sources(eplc_codegen)

add_subdirectory(toolchain)
