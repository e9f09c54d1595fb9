find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)

eplc_library(host PkgConfig::RE2 Threads::Threads)
# Generated projects build these files too.
set_target_properties(eplc_host PROPERTIES CXX_STANDARD 17)
