#include "driver/simulation/simulate.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "codegen/device.h"
#include "driver/execution.h"
#include "driver/placed/boundary.h"
#include "driver/placed/fed_sources.h"
#include "driver/progress.h"
#include "driver/simulation/collator.h"
#include "driver/simulation/lossy.h"
#include "driver/simulation/outages.h"
#include "placement/system/deployment.h"
#include "runtime/host/error.h"

namespace eplc::driver {
namespace {

using simulation::Device;
using simulation::Network;
using Code = std::vector<const core::Descriptor*>;

/// Links of columns need the node program's codecs, so here they carry the same rows as frames.
Code load_fragments(const Program& program, placement::Plan plan) {
  for (placement::Link& link : plan.links) link.coding.columns.reset();
  Code code(plan.devices.size());
  for (std::size_t node = 0; node < code.size(); ++node) {
    const placement::Device& device = plan.devices[node];
    if (device.graph.nodes.empty()) continue;
    code[node] = &load_fragment(program, device.symbol, codegen::print_device(plan, node, program.sources, true));
  }
  return code;
}

/// The events of a stream that no statement reads only move the clock.
void refuse_if_read(const ir::Graph& graph, std::string_view stream) {
  for (const ir::NodeId id : placement::sources_in_use(graph)) {
    if (std::get<ir::Source>(graph[id].op).name == stream) refuse_homeless_events(stream);
  }
}

void feed(const Program& program, host::Events events, simulation::Directory& directory, Network& network) {
  for (const host::Event& event : events) {
    network.pass_time(event.time);
    if (event.input == host::kClockOnly) continue;
    if (directory.is_taken_in(event.input)) {
      directory.push(network, event);
    } else {
      refuse_if_read(program.graph, directory.inputs()[event.input].name);
    }
  }
}

eplc_stats total_of(const std::vector<Device*>& devices) {
  eplc_stats total{};
  for (Device* device : devices) {
    const eplc_stats& own = *device->code->stats(device->fragment());
    total.events += own.events;
    for (int loss = 0; loss < EPLC_LOSS_KINDS; ++loss)
      total.lost[loss] += std::min(own.lost[loss], UINT32_MAX - total.lost[loss]);
  }
  return total;
}

host::ReplayReport summarize(const placement::Plan& plan, const Network& network, bool drain) {
  host::ReplayReport report;
  std::set<std::string> open;
  for (std::uint32_t node = 0; node < plan.devices.size(); ++node) {
    for (const std::string& loss : host::describe_losses(total_of(network.devices_of(node))))
      report.warnings.push_back(fmt::format("node {}: {}", plan.devices[node].name, loss));
    for (Device* device : network.devices_of(node)) {
      for (std::size_t n = 0; const char* where = device->code->open_window(device->fragment(), n); ++n)
        open.insert(where);
    }
  }
  if (!drain) report.notes = host::describe_open_windows({open.begin(), open.end()});
  return report;
}

void print_fleet_stats(const placement::Plan& plan, const Network& network) {
  for (std::uint32_t node = 0; node < plan.devices.size(); ++node) {
    const placement::Device& device = plan.devices[node];
    const std::vector<Device*>& started = network.devices_of(node);
    if (device.count > 1 && !started.empty()) {
      const std::uint64_t events = total_of(started).events;
      fmt::print(stderr, "{}: {} of {} devices ran{} (simulated)\n", device.name, started.size(), device.count,
                 events > 0 ? fmt::format(", with {} events", events) : "");
    }
    for (std::uint32_t link = 0; link < plan.links.size(); ++link) {
      if (plan.links[link].from != node || plan.links[link].channels.empty()) continue;
      fmt::print(stderr, "{} -> {}: {} B in {} frames\n", device.name, plan.devices[plan.links[link].to].name,
                 network.traffic(link).bytes, network.traffic(link).frames);
    }
  }
}

}  // namespace

bool is_of_fleet(const placement::Plan& plan) {
  return plan.per_device || std::ranges::any_of(plan.devices, [](auto& device) {
           return device.count > 1 && !device.graph.nodes.empty();
         });
}

void simulate(const Program& program, const placement::Plan& plan, const RunOptions& options) {
  if (options.emulate)
    fmt::print(stderr,
               "eplc: warning: a fleet runs as native code; to emulate a device, give each node a count of 1\n");
  const Code code = load_fragments(program, plan);
  const Boundary boundary(program.graph);
  simulation::Directory directory(plan, code, boundary.inputs());
  ProgressLine progress;
  simulation::Collator results(plan, code, boundary.outputs(), progress.make_way(options.print), STDOUT_FILENO);
  const auto input = open_events(program, directory.inputs(), options.input);
  progress.watch(*input);
  host::Events events = input->read();
  simulation::Lossy links(options.faults, plan);
  simulation::Outages medium(options.outages, directory, links);
  Network network(plan, code, options.input.start.value_or(events.size > 0 ? events[0].time : 0), medium,
                  [&](Device& device, const eplc_result& result) { results.take(device, result); });
  if (!options.stats && options.outages.empty()) network.skip_idle_time();
  const auto end = [&](bool drain) {
    network.finish(drain);
    results.pass_time(core::kNever);
  };
  try {
    for (; events.size > 0; events = input->read()) {
      feed(program, events, directory, network);
      results.pass_time(network.settled());
    }
  } catch (const host::Error&) {
    end(false);
    throw;
  }
  end(options.replay.drain);
  progress.erase();
  host::ReplayReport report = summarize(plan, network, options.replay.drain);
  for (const auto& more : {directory.warnings(), medium.warnings(), input->warnings(), results.printer().warnings()})
    report.warn(more);
  print_report(report);
  if (options.stats) print_fleet_stats(plan, network);
}

}  // namespace eplc::driver
