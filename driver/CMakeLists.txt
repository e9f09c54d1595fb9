find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(eplc ${sources})
target_compile_definitions(eplc PRIVATE EPLC_VERSION="${PROJECT_VERSION}")
target_link_libraries(eplc PRIVATE CLI11::CLI11 eplc_frontend eplc_optimizer eplc_toolchain eplc_host)
foreach(library host_headers placement codegen)
  target_link_libraries(eplc PRIVATE $<TARGET_NAME_IF_EXISTS:eplc_${library}>)
endforeach()
