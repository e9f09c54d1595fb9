find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(eplc ${sources})
target_compile_definitions(eplc PRIVATE EPLC_VERSION="${PROJECT_VERSION}")
target_link_libraries(eplc PRIVATE CLI11::CLI11 eplc_frontend eplc_host_headers eplc_optimizer eplc_placement
                                   eplc_codegen eplc_host)
eplc_join_sources(eplc)
# A fragment that eplc loads finds the ends of its links of columns in eplc itself.
set_property(TARGET eplc PROPERTY LINK_LIBRARY_OVERRIDE_eplc_host WHOLE_ARCHIVE)
target_link_options(eplc PRIVATE "LINKER:--export-dynamic-symbol=_ZN*4eplc4host4bulk*"
  "LINKER:--export-dynamic-symbol=_ZN4eplc4host8revision*")
