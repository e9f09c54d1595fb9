eplc_library(toolchain eplc_ir eplc_embedded eplc_clang)
target_compile_definitions(eplc_toolchain PRIVATE EPLC_VERSION="${PROJECT_VERSION}")
