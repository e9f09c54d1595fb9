#include "placement/model/problem.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "ir/walk.h"
#include "placement/system/setting.h"

namespace eplc::placement {
namespace {

using ir::NodeId;

void add_once(std::vector<UnitId>& units, UnitId unit) {
  if (std::ranges::find(units, unit) == units.end()) units.push_back(unit);
}

void connect(Problem& problem) {
  const ir::Consumers consumers = ir::consumers_of(problem.graph);
  problem.feeders.resize(problem.units.size());
  problem.readers.resize(problem.units.size());
  for (const NodeId id : problem.graph.nodes.ids()) {
    Wire wire{id, problem.unit_of[id]};
    for (const NodeId consumer : consumers[id]) {
      const UnitId reader = problem.unit_of[consumer];
      if (reader == wire.from) continue;
      add_once(wire.to, reader);
      add_once(problem.feeders[reader], wire.from);
      add_once(problem.readers[wire.from], reader);
    }
    if (!wire.to.empty()) problem.wires.push_back(std::move(wire));
  }
}

ClockNeed needs_of(const Problem& problem, const Unit& unit) {
  ClockNeed need = ClockNeed::none;
  for (const NodeId id : unit.nodes) {
    const ir::Op& op = problem.graph[id].op;
    if (ir::has_timers(op)) return ClockNeed::timers;
    const bool passes_on =
        ir::is_rowwise(op) || ir::is_one_of<ir::Source, ir::Sink, ir::Stream, ir::Shed, ir::Rank>(op);
    if (!passes_on || !problem.effects[id].deterministic()) need = ClockNeed::order;
  }
  return need;
}

/// What a fleet keeps together; and a source with its drop, so that it can spare every link when the load rises.
/// A microcontroller would not follow the load, so there the drop goes where it pays.
std::vector<std::pair<NodeId, NodeId>> ties_of(const Problem& problem) {
  std::vector<std::pair<NodeId, NodeId>> ties = problem.fleet.bonds();
  for (const Drops::Drop& drop : problem.deployment.drops.all) {
    const auto home = problem.deployment.homes.find(problem.graph[drop.node].inputs.front());
    if (home == problem.deployment.homes.end() || !is_gate(problem.graph, drop.node)) continue;
    if (!is_microcontroller(problem.system[home->second].profile)) ties.emplace_back(home->first, drop.node);
  }
  return ties;
}

bool is_marked_urgent(const System& system, std::string_view output) {
  for (const std::string_view key : {output, kDefaultEntry}) {
    for (const Named<OutputEntry>& entry : system.outputs) {
      const Json* urgent = entry.name == key ? member_of(entry.value.wiring, "urgent") : nullptr;
      if (urgent != nullptr) return urgent->text == "true";
    }
  }
  return false;
}

std::vector<Output> outputs_of(const Deployment& deployment) {
  std::vector<Output> outputs;
  for (const auto& [sink, limit_s] : deployment.max_latency_s) {
    const std::string& name = std::get<ir::Sink>(deployment.graph[sink].op).name;
    outputs.push_back({sink, name, deployment.homes.at(sink), std::llround(limit_s * 1000),
                       setting(deployment.system.outputs, name, &OutputEntry::offline).value_or(false),
                       is_marked_urgent(deployment.system, name)});
  }
  return outputs;
}

}  // namespace

std::string Problem::describe(NodeId id) const {
  if (const auto* sink = std::get_if<ir::Sink>(&graph[id].op)) return fmt::format("the output '{}'", sink->name);
  return fmt::format("the {} at {}", ir::kind_name(graph[id].op), sources.cite(graph[id].where));
}

std::string Problem::describe_link(LinkId id) const {
  const SystemLink& link = system.links[id];
  const auto is_parallel = [&](const SystemLink& other) { return other.from == link.from && other.to == link.to; };
  const std::string ends = fmt::format("{} -> {}", system[link.from].name, system[link.to].name);
  return std::ranges::count_if(system.links, is_parallel) > 1 ? fmt::format("{} ({})", ends, to_string(link.type))
                                                              : ends;
}

Problem make_problem(const Deployment& deployment, const ir::Estimates& estimates, const ir::Bounds& bounds,
                     const ir::Sources& sources, ir::Diagnostics& diagnostics) {
  const ir::Graph& graph = deployment.graph;
  Problem problem{deployment, deployment.system, graph, sources, estimates, bounds, FleetRules(deployment)};
  for (const ir::Node& node : graph.nodes) problem.effects.add(ir::effects_of(graph, node.op));
  problem.shapes = ir::shapes_of(graph);
  problem.units = units_of(graph, problem.effects, ties_of(problem));
  problem.unit_of = ir::Table<NodeId, UnitId>(graph.nodes.size());
  for (UnitId unit = 0; unit < problem.units.size(); ++unit) {
    for (const NodeId id : problem.units[unit].nodes) problem.unit_of[id] = unit;
  }
  connect(problem);
  for (const Unit& unit : problem.units) problem.needs.push_back(needs_of(problem, unit));
  problem.outputs = outputs_of(deployment);
  problem.requirements = requirements_of(problem, diagnostics);
  return problem;
}

}  // namespace eplc::placement
