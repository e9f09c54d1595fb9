find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET liblz4 libzstd)
# Only its headers are used.
pkg_check_modules(HIGHWAY REQUIRED libhwy)

eplc_library(host PkgConfig::RE2 PkgConfig::CODECS Threads::Threads)
# Generated projects build these files too.
set_target_properties(eplc_host PROPERTIES CXX_STANDARD 17)
