# host/ is a library of its own, so that only its users link Clang.
file(GLOB sources CONFIGURE_DEPENDS *.cpp syntax/*.cpp binder/*.cpp op/*.cpp)
add_library(eplc_frontend STATIC ${sources})
target_link_libraries(eplc_frontend PUBLIC eplc_ir)
eplc_join_sources(eplc_frontend)

add_subdirectory(host)
