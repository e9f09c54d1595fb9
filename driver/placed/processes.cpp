#include "driver/placed/processes.h"

#include <fmt/core.h>
#include <unistd.h>

#include <map>

#include "codegen/device.h"
#include "driver/execution.h"
#include "driver/exit.h"
#include "driver/placed/emulation.h"
#include "driver/placed/pair_supervisor.h"
#include "driver/placed/supervisor.h"
#include "driver/placed/wiring.h"
#include "ir/analysis.h"
#include "runtime/host/net/socket.h"
#include "runtime/host/node/scripted.h"
#include "runtime/host/services.h"

namespace eplc::driver {
namespace {

using codegen::Project;
using codegen::Words;
using host::File;
using Projects = std::map<std::size_t, Project>;

struct Socket {
  std::string peer;
  File file;
  /// One of its ends is an emulated microcontroller.
  bool is_bare = false;
};

/// A node's own ends of its connections. They outlast a kill, as a serial line would.
struct Sockets {
  File script;
  File report;
  File orders;
  /// In the order of the plan's links.
  std::vector<Socket> from;
  std::vector<Socket> to;
};

bool is_board(const Projects& projects, std::size_t device) {
  return projects.contains(device) && projects.at(device).is_bare_metal;
}

/// By device.
std::map<std::size_t, Sockets> connect(const placement::Plan& plan, const Projects& projects) {
  std::map<std::size_t, Sockets> sockets;
  for (const placement::Link& link : plan.links) {
    if (link.channels.empty()) continue;
    const std::string& sender = plan.devices[link.from].name;
    const bool is_bare = is_board(projects, link.from) || is_board(projects, link.to);
    auto [near, far] = host::loopback_connection("the link from " + sender);
    sockets[link.from].to.push_back({plan.devices[link.to].name, std::move(near), is_bare});
    sockets[link.to].from.push_back({sender, std::move(far), is_bare});
  }
  return sockets;
}

NodeProcess prepare(const placement::Device& device, Sockets& sockets, bool is_bare, const host::Faults& faults) {
  NodeProcess node{&device, sockets.from.empty() || ir::has_sources(device.graph)};
  const auto open = is_bare ? host::open_pipe : host::local_connection;
  std::tie(sockets.script, node.script) = open("the script of " + device.name);
  std::tie(node.report, sockets.report) = open("the report of " + device.name);
  if (faults.kills > 0)
    std::tie(node.supervisor, sockets.orders) = host::local_connection("the supervisor of " + device.name);
  return node;
}

std::string endpoint_of(const File& file) { return fmt::format("fd:{}", host::inherit(file.descriptor())); }

Words program_arguments(const placement::Device& device, const Sockets& sockets, const host::Faults& faults,
                        const std::string& folder) {
  Words words{"--node=" + device.name, "--script=" + endpoint_of(sockets.script),
              "--report=" + endpoint_of(sockets.report),
              fmt::format("--faults=drop={},repeat={},reorder={},kill={},seed={}", faults.drop, faults.repeat,
                          faults.reorder, faults.kills, faults.seed)};
  for (const auto& [option, links] : {std::pair("--from", &sockets.from), std::pair("--to", &sockets.to)}) {
    for (const Socket& link : *links)
      words.insert(words.end(), {fmt::format("{}={}={}", option, link.peer, endpoint_of(link.file)),
                                 fmt::format("--with=acknowledged={}", !link.is_bare)});
  }
  // Checkpoints are frequent, so that some kills fall on them.
  if (faults.kills > 0)
    words.insert(words.end(), {fmt::format("--state={}/{}.state", folder, device.name),
                               is_repeatable(device) ? "--checkpoint=5" : "--checkpoint=0"});
  return words;
}

/// The arguments of its one or two programs. The driver is the witness, and on one machine only a death parts the two.
std::vector<Words> each_program(const NodeProcess& node, Words arguments) {
  if (node.pair.empty()) return {arguments};
  arguments.insert(arguments.end(),
                   {fmt::format("--pair={},{}", node.pair[0], node.pair[1]), "--witness=eplc", "--patience=10min"});
  std::vector<Words> both{arguments, arguments};
  both[0].push_back("--state=" + node.pair[0]);
  both[1].insert(both[1].end(), {"--state=" + node.pair[1], "--replica"});
  return both;
}

/// The script and the report are the emulator's standard input and output, and each link is a UART.
Words board_arguments(const Sockets& sockets) {
  dup2(sockets.script.descriptor(), STDIN_FILENO);
  dup2(sockets.report.descriptor(), STDOUT_FILENO);
  Words words;
  const auto add_uart = [&](const char* name, const std::vector<Socket>& links) {
    const std::string device =
        links.empty() ? "null" : fmt::format("socket,fd={}", host::inherit(links.front().file.descriptor()));
    words.insert(words.end(),
                 {"-chardev", fmt::format("{},id={}", device, name), "-serial", fmt::format("chardev:{}", name)});
  };
  add_uart("uplink", sockets.to);
  if (!sockets.from.empty()) add_uart("downlink", sockets.from);
  return words;
}

std::function<int()> emulated(const Project& project, const std::string& folder, const Words& arguments) {
  Words command = project.platform->emulator;
  command.push_back(folder + "/" + project.name + "/" + project.program());
  command.insert(command.end(), arguments.begin(), arguments.end());
  return [command] { return codegen::execute(command); };
}

std::function<int()> native(const Program& program, const placement::Plan& plan, std::size_t device,
                            const Words& arguments) {
  const core::Descriptor& descriptor =
      load_fragment(program, plan.devices[device].symbol, codegen::print_device(plan, device, program.sources, true));
  return [&descriptor, arguments] {
    return static_cast<int>(exit_of([&] {
      host::run_scripted_node(descriptor, host::services(), host::parse_node_options(descriptor, {}, arguments));
    }));
  };
}

}  // namespace

void NodeProcess::crash() const {
  std::uint8_t order = 0;
  supervisor.write(host::Bytes{order});
  supervisor.read(&order, 1);
}

Processes::Processes(const Program& program, const placement::Plan& plan, Emulate emulate, const host::Faults& faults) {
  const std::string folder = emulate != Emulate::none || faults.kills > 0 ? workshop_.emplace().path() : "";
  const Projects projects =
      emulate != Emulate::none ? build_emulated(program, plan, emulate, faults, folder) : Projects();
  std::map<std::size_t, Sockets> all_sockets = connect(plan, projects);
  for (std::size_t device = 0; device < plan.devices.size(); ++device) {
    if (plan.devices[device].graph.nodes.empty()) continue;
    Sockets sockets = std::move(all_sockets[device]);
    NodeProcess& node = nodes_.emplace_back(prepare(plan.devices[device], sockets, is_board(projects, device), faults));
    if (is_board(projects, device)) node.image = codegen::measure_image(projects.at(device), folder);
    if (node.device->has_replica && faults.kills > 0)
      node.pair = {fmt::format("{}/{}.first", folder, node.device->name),
                   fmt::format("{}/{}.second", folder, node.device->name)};
    node.process.emplace([&] {
      // A connection reports its end only once no process holds it open.
      all_sockets.clear();
      for (NodeProcess& other : nodes_)
        std::tie(other.script, other.report, other.supervisor) = std::tuple<File, File, File>();
      std::vector<std::function<int()>> bodies;
      const Exit failure = exit_of([&] {
        const Words arguments =
            node.image ? board_arguments(sockets) : program_arguments(*node.device, sockets, faults, folder);
        for (const Words& words : each_program(node, arguments)) {
          bodies.push_back(projects.contains(device) ? emulated(projects.at(device), folder, words)
                                                     : native(program, plan, device, words));
        }
      });
      if (failure != Exit::done) return static_cast<int>(failure);
      if (!node.pair.empty())
        return supervise_pair(sockets.orders, {{{node.pair[0], bodies[0]}, {node.pair[1], bodies[1]}}});
      return sockets.orders.is_open() ? supervise(sockets.orders, bodies[0]) : bodies[0]();
    });
  }
}

}  // namespace eplc::driver
