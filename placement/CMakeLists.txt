find_package(nlohmann_json REQUIRED)
eplc_library(placement eplc_ir eplc_embedded nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

# CBC is loaded when a search first needs it, and not linked: see search/cbc.h.
find_path(EPLC_CBC_INCLUDE coin/Cbc_C_Interface.h REQUIRED)
target_include_directories(eplc_placement SYSTEM PRIVATE ${EPLC_CBC_INCLUDE})
target_compile_definitions(eplc_placement PRIVATE EPLC_CBC_LIBRARY="libCbcSolver.so.3")
