#include "placement/model/problem.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/walk.h"

namespace eplc::placement {
namespace {

using ir::NodeId;

void add_once(std::vector<UnitId>& units, UnitId unit) {
  if (std::ranges::find(units, unit) == units.end()) units.push_back(unit);
}

void connect(Problem& problem) {
  const ir::Consumers consumers = ir::consumers_of(problem.graph);
  problem.feeders.resize(problem.units.size());
  for (const NodeId id : problem.graph.nodes.ids()) {
    Wire wire{id, problem.unit_of[id]};
    for (const NodeId consumer : consumers[id]) {
      const UnitId reader = problem.unit_of[consumer];
      if (reader == wire.from) continue;
      add_once(wire.to, reader);
      add_once(problem.feeders[reader], wire.from);
    }
    if (!wire.to.empty()) problem.wires.push_back(std::move(wire));
  }
}

/// Finds each unit's `Reach`: from where its sources meet, to where the ways to its outputs part.
class Router {
 public:
  Router(Problem& problem, ir::Diagnostics& diagnostics)
      : problem_(problem),
        system_(problem.system),
        diagnostics_(diagnostics),
        home_(problem.units.size()),
        first_(problem.units.size()) {
    for (const auto& [node, device] : problem.deployment.homes) home_[problem.unit_of[node]] = device;
  }

  bool run() {
    first_ = home_;
    if (!follow_sources()) return false;
    lead_timers_to_their_readers();
    if (!follow_sources()) return false;
    find_last_devices();
    // Where a host sink is called is where the results are used.
    for (UnitId unit = 0; unit < first_.size(); ++unit) {
      if (calls_unpinned_sink(unit)) first_[unit] = problem_.reach[unit].last;
    }
    if (!follow_sources()) return false;
    for (UnitId unit = 0; unit < first_.size(); ++unit) problem_.reach[unit].first = *first_[unit];
    return true;
  }

 private:
  bool follow_sources() {
    for (UnitId unit = 0; unit < first_.size(); ++unit) {
      for (const UnitId feeder : problem_.feeders[unit]) {
        if (!first_[feeder]) continue;
        const DeviceId so_far = first_[unit].value_or(*first_[feeder]);
        first_[unit] = system_.meeting(*first_[feeder], so_far);
        if (first_[unit] && (!home_[unit] || home_[unit] == first_[unit])) continue;
        refuse(unit, *first_[feeder], so_far);
        return false;
      }
    }
    return true;
  }

  void refuse(UnitId unit, DeviceId from, DeviceId other) {
    const NodeId node = problem_.units[unit].nodes.front();
    const std::string& a = system_[from].name;
    const std::string& b = system_[other].name;
    diagnostics_.error(
        system_[from].where,
        home_[unit] ? fmt::format("no links lead from '{}' to '{}', where {} is due", a, b, problem_.describe(node))
                    : fmt::format("no links lead from both '{}' and '{}' to one node, as {} needs", a, b,
                                  problem_.describe(node)),
        "add a link; each carries rows one way");
  }

  /// What no source feeds could be anywhere, and gains nothing by being before its readers' sources.
  void lead_timers_to_their_readers() {
    std::vector<std::optional<DeviceId>> wanted(first_.size());
    for (UnitId unit = first_.size(); unit-- > 0;) {
      if (!first_[unit]) first_[unit] = wanted[unit].value_or(farthest_output(0));
      for (const UnitId feeder : problem_.feeders[unit]) {
        wanted[feeder] = std::min(wanted[feeder].value_or(*first_[unit]), *first_[unit]);
      }
    }
  }

  void find_last_devices() {
    std::vector<std::optional<DeviceId>> last = home_;
    problem_.reach.resize(last.size());
    for (UnitId unit = last.size(); unit-- > 0;) {
      const DeviceId device = last[unit] ? *last[unit] : farthest_output(*first_[unit]);
      problem_.reach[unit].last = device;
      for (const UnitId feeder : problem_.feeders[unit]) {
        last[feeder] = std::min(last[feeder].value_or(device), device);
      }
    }
  }

  DeviceId farthest_output(DeviceId from) const {
    DeviceId farthest = from;
    for (const Named<OutputEntry>& output : system_.outputs) {
      const auto to = output.value.to;
      if (to && system_.reaches(farthest, *to)) farthest = *to;
    }
    return farthest;
  }

  bool calls_unpinned_sink(UnitId unit) const {
    for (const NodeId id : problem_.units[unit].nodes) {
      for (const ir::HostFunction* function : host_functions_of(problem_.graph, problem_.graph[id].op)) {
        if (function->role == ir::HostFunction::Role::sink && !function->target) return true;
      }
    }
    return false;
  }

  Problem& problem_;
  const System& system_;
  ir::Diagnostics& diagnostics_;
  std::vector<std::optional<DeviceId>> home_;
  std::vector<std::optional<DeviceId>> first_;
};

}  // namespace

DeviceId Problem::end_of(const Wire& wire, const Placement& placement) const {
  DeviceId end = placement[wire.from];
  for (const UnitId reader : wire.to) end = std::max(end, placement[reader]);
  return end;
}

std::vector<int> Problem::feeds(const Placement& placement) const {
  std::vector<int> count(system.size());
  for (const auto& [source, limits] : deployment.declarations.sources) count[placement[unit_of[source]]] = 1;
  std::vector<bool> used(system.size());
  for_each_channel(placement, [&](const Wire& /*wire*/, DeviceId link) {
    if (!used[link]) ++count[system.next(link)];
    used[link] = true;
  });
  return count;
}

Placement Problem::raw() const {
  Placement placement;
  for (const Reach& devices : reach) placement.push_back(devices.last);
  return placement;
}

std::string Problem::describe(NodeId id) const {
  if (const auto* sink = std::get_if<ir::Sink>(&graph[id].op)) return fmt::format("the output '{}'", sink->name);
  return fmt::format("the {} at {}", ir::kind_name(graph[id].op), sources.cite(graph[id].where));
}

std::optional<Problem> make_problem(const Deployment& deployment, const ir::Estimates& estimates,
                                    const ir::Bounds& bounds, const ir::Sources& sources,
                                    ir::Diagnostics& diagnostics) {
  const ir::Graph& graph = deployment.graph;
  Problem problem{deployment, deployment.system, graph, sources, estimates, bounds};
  for (const ir::Node& node : graph.nodes) problem.effects.add(ir::effects_of(graph, node.op));
  problem.shapes = ir::shapes_of(graph);
  problem.units = units_of(graph, problem.effects);
  problem.unit_of = ir::Table<NodeId, UnitId>(graph.nodes.size());
  for (UnitId unit = 0; unit < problem.units.size(); ++unit) {
    for (const NodeId id : problem.units[unit].nodes) problem.unit_of[id] = unit;
  }
  connect(problem);
  return Router(problem, diagnostics).run() ? std::optional(std::move(problem)) : std::nullopt;
}

}  // namespace eplc::placement
