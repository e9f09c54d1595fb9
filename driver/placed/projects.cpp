#include "driver/placed/projects.h"

#include <fmt/core.h>

#include <filesystem>

namespace eplc::driver {
namespace {

namespace fs = std::filesystem;

/// From the folder of the first host header that has the file in or below it.
std::string path_from_headers(const Program& program, ir::FileId included) {
  const auto locate = [&](ir::FileId file) { return fs::absolute(program.sources.path(file)).lexically_normal(); };
  fs::path path;
  for (const ir::FileId header : program.graph.host_headers) {
    path = locate(included).lexically_relative(locate(header).parent_path());
    if (*path.begin() != "..") break;
  }
  return path;
}

}  // namespace

codegen::Project project_of(const Program& program, const placement::Plan& plan, std::size_t device) {
  codegen::Files host_files;
  for (const ir::FileId header : program.graph.host_headers) {
    host_files[fs::path(program.sources.path(header)).filename()] = program.sources.text(header);
  }
  for (const ir::FileId included : program.host_includes) {
    host_files[path_from_headers(program, included)] = program.sources.text(included);
  }
  return codegen::make_project(plan, device, program.sources, host_files);
}

std::string describe(const codegen::ImageSize& size) {
  return fmt::format("{} B of flash, {} B of static RAM", size.flash, size.static_ram);
}

}  // namespace eplc::driver
