#include "driver/placed/fleet.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "codegen/device.h"
#include "driver/execution.h"
#include "driver/exit.h"
#include "driver/placed/projects.h"
#include "ir/analysis.h"
#include "runtime/host/link/scripted_node.h"
#include "runtime/host/services.h"

namespace eplc::driver {
namespace {

using codegen::Project;
using codegen::Words;
using host::File;

/// A node's own ends of its pipes and links.
struct Wiring {
  File script;
  File report;
  /// With the names of their senders, in the order of the plan's links.
  std::vector<std::pair<std::string, File>> from;
  File to;
};

/// Lets a program that this process becomes have the file.
int inherit(const File& file) {
  fcntl(file.descriptor(), F_SETFD, 0);
  return file.descriptor();
}

host::Endpoint endpoint_of(const File& file) {
  return {host::Endpoint::Kind::fd, "", static_cast<std::uint32_t>(file.descriptor())};
}

[[noreturn]] void run_native(const Program& program, const placement::Plan& plan, std::size_t device, Wiring& wiring) {
  const core::Descriptor& descriptor =
      load_fragment(program, plan.devices[device].symbol, codegen::print_device(plan, device, program.sources));
  host::NodeLinks links;
  for (const auto& [sender, file] : wiring.from) links.from.push_back(endpoint_of(file));
  if (wiring.to.is_open()) links.to = endpoint_of(wiring.to);
  host::run_scripted_node(descriptor, host::services(), links, std::move(wiring.script), std::move(wiring.report));
}

Words program_arguments(const Wiring& wiring) {
  Words words{fmt::format("--script=fd:{}", inherit(wiring.script)),
              fmt::format("--report=fd:{}", inherit(wiring.report))};
  for (const auto& [sender, file] : wiring.from) words.push_back(fmt::format("--from={}=fd:{}", sender, inherit(file)));
  if (wiring.to.is_open()) words.push_back(fmt::format("--to=fd:{}", inherit(wiring.to)));
  return words;
}

/// The script and the report are the emulator's standard input and output, and each link is a UART.
Words board_arguments(const Wiring& wiring) {
  dup2(wiring.script.descriptor(), STDIN_FILENO);
  dup2(wiring.report.descriptor(), STDOUT_FILENO);
  Words words;
  const auto add_uart = [&](const char* name, const File& link) {
    const std::string device = link.is_open() ? fmt::format("socket,fd={}", inherit(link)) : "null";
    words.insert(words.end(),
                 {"-chardev", fmt::format("{},id={}", device, name), "-serial", fmt::format("chardev:{}", name)});
  };
  add_uart("uplink", wiring.to);
  if (!wiring.from.empty()) add_uart("downlink", wiring.from.front().second);
  return words;
}

int run_emulated(const Project& project, const std::string& folder, const Wiring& wiring) {
  Words command = project.platform->emulator;
  command.push_back(folder + "/" + project.name + "/" + project.program());
  for (std::string& word : project.is_bare_metal ? board_arguments(wiring) : program_arguments(wiring))
    command.push_back(std::move(word));
  return codegen::execute(command);
}

/// Nothing for a node that runs as native code.
std::optional<Project> project_to_emulate(const Program& program, const placement::Plan& plan, std::size_t device) {
  Project project = project_of(program, plan, device);
  if (project.platform && project.platform->emulator.empty()) return std::nullopt;
  std::optional<std::string> obstacle = codegen::obstacle_to_building(project);
  if (obstacle && (!project.platform || !project.libraries.empty())) {
    fmt::print(stderr, "eplc: warning: node {} runs as native code, not emulated: {}\n", project.name, *obstacle);
    return std::nullopt;
  }
  if (const std::string& emulator = project.platform->emulator.front(); !obstacle && !codegen::find_program(emulator)) {
    obstacle = fmt::format("{} is missing; install {}", emulator, project.platform->emulator_package);
  }
  if (obstacle) throw Failure(Exit::fault, fmt::format("cannot emulate node {}: {}", project.name, *obstacle));
  return project;
}

std::vector<Project> build_emulated(const Program& program, const placement::Plan& plan, const std::string& folder) {
  std::vector<Project> projects;
  for (std::size_t device = 0; device < plan.devices.size(); ++device) {
    if (plan.devices[device].graph.nodes.empty()) continue;
    if (auto project = project_to_emulate(program, plan, device)) projects.push_back(std::move(*project));
  }
  const auto unlinked = codegen::build_projects(projects, folder);
  if (!unlinked.empty()) throw Failure(Exit::fault, unlinked.begin()->second);
  return projects;
}

/// By device.
std::map<std::size_t, Wiring> connect(const placement::Plan& plan) {
  std::map<std::size_t, Wiring> wirings;
  for (const placement::Link& link : plan.links) {
    if (link.channels.empty()) continue;
    const std::string& sender = plan.devices[link.from].name;
    auto [near, far] = host::loopback_connection("the link from " + sender);
    wirings[link.from].to = std::move(near);
    wirings[link.to].from.emplace_back(sender, std::move(far));
  }
  return wirings;
}

NodeProcess prepare(const placement::Plan& plan, std::size_t device, Wiring& wiring) {
  const std::vector<codegen::LinkEnd> uplinks = codegen::links_of(plan, device).out;
  NodeProcess node{&plan.devices[device], uplinks.empty() ? "" : uplinks.front().peer,
                   wiring.from.empty() || ir::has_sources(plan.devices[device].graph)};
  std::tie(wiring.script, node.script) = host::open_pipe("the script of " + node.device->name);
  std::tie(node.report, wiring.report) = host::open_pipe("the report of " + node.device->name);
  return node;
}

}  // namespace

Fleet::Fleet(const Program& program, const placement::Plan& plan, bool emulate) {
  const std::string folder = emulate ? workshop_.emplace().path() : "";
  const std::vector<Project> projects = emulate ? build_emulated(program, plan, folder) : std::vector<Project>();
  std::map<std::size_t, Wiring> wirings = connect(plan);
  for (std::size_t device = 0; device < plan.devices.size(); ++device) {
    if (plan.devices[device].graph.nodes.empty()) continue;
    Wiring wiring = std::move(wirings[device]);
    NodeProcess& node = nodes_.emplace_back(prepare(plan, device, wiring));
    const auto project = std::find_if(projects.begin(), projects.end(),
                                      [&](const Project& one) { return one.name == node.device->name; });
    if (project != projects.end() && project->is_bare_metal) node.image = codegen::measure_image(*project, folder);
    node.process.emplace([&] {
      // A pipe or link reports its end only once no process holds it open.
      wirings.clear();
      for (NodeProcess& other : nodes_) std::tie(other.script, other.report) = std::pair<File, File>();
      if (project != projects.end()) return run_emulated(*project, folder, wiring);
      return static_cast<int>(exit_of([&] { run_native(program, plan, device, wiring); }));
    });
  }
}

}  // namespace eplc::driver
