#include <fmt/core.h>

#include <filesystem>

#include "codegen/project/build.h"
#include "codegen/project/uplink_decoder.h"
#include "codegen/project/workshop.h"
#include "driver/commands.h"
#include "driver/deploy/manifest.h"
#include "driver/placed/projects.h"
#include "driver/plan.h"
#include "driver/plan_lock.h"
#include "driver/self_tests.h"

namespace eplc::driver {
namespace {

using codegen::Files;
using codegen::Project;

/// Adds the projects' programs and libraries to `files`. Returns a line about each.
std::string build(const std::vector<Project>& projects, const std::string& folder, Files& files) {
  const codegen::Workshop workshop;
  const auto unlinked = codegen::build_projects(projects, workshop.path());
  std::string lines;
  for (const Project& project : projects) {
    const auto keep = [&](const std::string& product) {
      const std::string path = project.name + "/" + product;
      files[path] = codegen::read_file(workshop.path() + "/" + path);
    };
    keep(project.library());
    if (const auto failure = unlinked.find(project.name); failure != unlinked.end()) {
      fmt::print(stderr,
                 "eplc: warning: node {} gets a library but no program; link it with the host code that it calls\n{}\n",
                 project.name, failure->second);
      continue;
    }
    keep(project.program());
    lines += (std::filesystem::path(folder) / project.name / project.program()).string();
    if (project.is_bare_metal) lines += ": " + describe(codegen::measure_image(project, workshop.path()));
    lines += '\n';
  }
  return lines;
}

}  // namespace

void compile(const CompileOptions& options) {
  Program program = load_program(options.query);
  const SystemOptions system = with_lock_in(options.folder, options.system);
  const placement::Plan plan = plan_program(program, system);
  codegen::check_replaceable(options.folder);
  Files files{{"plan.json", plan.json},
              {"plan.html", plan.html},
              {kLockName, plan.lock},
              {kManifestFile, print_manifest(plan)}};
  std::vector<Project> buildable;
  const auto self_tests = work_out_self_tests(program, plan);
  for (std::size_t device = 0; device < plan.devices.size(); ++device) {
    Project project = project_of(program, plan, device);
    if (codegen::has_port(plan.devices[device])) codegen::add_port(project, plan, device, self_tests[device]);
    codegen::add_uplink_decoders(project, plan, device);
    for (const auto& [path, text] : project.files) files[project.name + "/" + path] = text;
    if (const auto obstacle = codegen::obstacle_to_building(project)) {
      fmt::print(stderr, "eplc: warning: node {} gets sources but no program: {}\n", project.name, *obstacle);
    } else {
      buildable.push_back(std::move(project));
    }
  }
  const std::string built = build(buildable, options.folder, files);
  record_lock(system, plan);
  codegen::replace_folder(options.folder, std::move(files));
  fmt::print(stderr, "{}", built);
}

}  // namespace eplc::driver
