find_package(nlohmann_json REQUIRED)
eplc_library(placement eplc_ir eplc_embedded nlohmann_json::nlohmann_json)
