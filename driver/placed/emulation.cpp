#include "driver/placed/emulation.h"

#include <fmt/core.h>

#include "codegen/device.h"
#include "driver/exit.h"
#include "driver/placed/projects.h"

namespace eplc::driver {
namespace {

using codegen::Project;

std::nullopt_t excused(const std::string& node, const std::string& why) {
  fmt::print(stderr, "eplc: warning: node {} runs as native code, not emulated: {}\n", node, why);
  return std::nullopt;
}

/// Nothing for a node that runs as native code.
std::optional<Project> project_to_emulate(const Program& program, const placement::Plan& plan, std::size_t device,
                                          const host::Faults& faults) {
  const placement::Device& node = plan.devices[device];
  if (node.keeps_history && is_microcontroller(node.profile)) return excused(node.name, "its image keeps no history");
  Project project = project_of(program, plan, device);
  if (project.platform && project.platform->emulator.empty()) return std::nullopt;
  std::optional<std::string> obstacle = codegen::obstacle_to_building(project);
  std::optional<std::string> excuse = !project.platform || !project.libraries.empty() ? obstacle : std::nullopt;
  if (project.is_bare_metal && (faults.spoils_packets() || faults.kills > 0))
    excuse = "its image has no spool for --faults";
  if (project.is_bare_metal && codegen::links_of(plan, device).out.size() > 1)
    excuse = "the board has only one line to send on";
  if (excuse) return excused(project.name, *excuse);
  if (const std::string& emulator = project.platform->emulator.front(); !obstacle && !codegen::find_program(emulator)) {
    obstacle = fmt::format("{} is missing; install {}", emulator, project.platform->emulator_package);
  }
  if (obstacle) throw Failure(Exit::fault, fmt::format("cannot emulate node {}: {}", project.name, *obstacle));
  return project;
}

}  // namespace

std::map<std::size_t, Project> build_emulated(const Program& program, const placement::Plan& plan, Emulate emulate,
                                              const host::Faults& faults, const std::string& folder) {
  std::map<std::size_t, Project> by_device;
  std::vector<Project> projects;
  for (std::size_t device = 0; device < plan.devices.size(); ++device) {
    const placement::Device& node = plan.devices[device];
    if (node.graph.nodes.empty() || (emulate != Emulate::all && !is_microcontroller(node.profile))) continue;
    if (auto project = project_to_emulate(program, plan, device, faults))
      projects.push_back(by_device[device] = std::move(*project));
  }
  const auto unlinked = codegen::build_projects(projects, folder);
  if (!unlinked.empty()) throw Failure(Exit::fault, unlinked.begin()->second);
  return by_device;
}

}  // namespace eplc::driver
