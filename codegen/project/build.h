#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "codegen/project/project.h"

namespace eplc::codegen {

/// Why this machine cannot build the project's program, and what to install; nothing if it can.
std::optional<std::string> obstacle_to_building(const Project& project);

/// Writes each project to `folder/NAME`, and builds its library and program there. What does not depend on the query
/// is compiled once, and kept in the user's cache. Returns the linker's complaint, by node, about each program whose
/// host code needs more than the headers define.
[[nodiscard]] std::map<std::string, std::string> build_projects(const std::vector<Project>& projects,
                                                                const std::string& folder);

/// What a bare-metal image takes, in bytes. Its stack is apart.
struct ImageSize {
  std::uint64_t flash = 0;
  std::uint64_t static_ram = 0;
};

ImageSize measure_image(const Project& project, const std::string& folder);

}  // namespace eplc::codegen
