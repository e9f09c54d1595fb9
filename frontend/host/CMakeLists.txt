eplc_library(host_headers eplc_ir eplc_clang)
