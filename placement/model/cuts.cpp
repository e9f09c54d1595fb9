#include "placement/model/cuts.h"

#include <fmt/core.h>

#include <algorithm>

namespace eplc::placement {
namespace {

using ir::NodeId;

bool begins_statements(const ir::Op& op) { return ir::is_one_of<ir::Source, ir::Stream>(op); }

/// Whether it is known to deliver at most once for each delivery that it gets.
bool delivers_once(const ir::Op& op) {
  return ir::is_one_of<ir::Stream, ir::Filter, ir::Project, ir::Pick, ir::Prior, ir::Window, ir::Aggregate, ir::Match,
                       ir::Throttle, ir::WarmUp, ir::Arrange, ir::SetVariables>(op);
}

}  // namespace

CutRules::CutRules(const Problem& problem) : problem_(problem), causes_(problem.graph.nodes.size()) {
  for (UnitId unit = 0; unit < problem.units.size(); ++unit) {
    for (const NodeId id : problem.units[unit].nodes) causes_[id] = causes_of(id);
    if (problem.units[unit].merges) merges_.push_back(ways_to(unit));
  }
}

CutRules::Causes CutRules::causes_of(NodeId id) const {
  const ir::Node& node = problem_.graph[id];
  if (std::holds_alternative<ir::Source>(node.op)) return std::vector{id};
  const bool once = delivers_once(node.op) && !acts_alone(node.op) && !node.context;
  return once && problem_.shapes[id].single ? causes_of_all(node.inputs) : std::nullopt;
}

CutRules::Causes CutRules::causes_of_all(const std::vector<NodeId>& nodes) const {
  std::vector<NodeId> sources;
  for (const NodeId id : nodes) {
    if (!causes_[id]) return std::nullopt;
    sources.insert(sources.end(), causes_[id]->begin(), causes_[id]->end());
  }
  std::ranges::sort(sources);
  return std::ranges::adjacent_find(sources) == sources.end() ? Causes(sources) : std::nullopt;
}

CutRules::Merge CutRules::ways_to(UnitId unit) const {
  Merge merge{unit};
  std::vector<bool> leads(problem_.units.size());
  leads[unit] = true;
  for (UnitId other = unit + 1; other-- > 0;) {
    if (!leads[other]) continue;
    for (const UnitId feeder : problem_.feeders[other]) leads[feeder] = true;
    // A lone stream may merge its inputs: they leave its queue as they entered.
    const std::vector<NodeId>& nodes = problem_.units[other].nodes;
    if (other == unit && nodes.size() == 1) continue;
    if (std::ranges::any_of(nodes, [&](NodeId id) { return begins_statements(problem_.graph[id].op); })) {
      merge.entries.push_back(other);
    }
  }
  for (const Wire& wire : problem_.wires) {
    if (!leads[wire.from]) continue;
    std::erase_if(merge.wires.emplace_back(wire).to, [&](UnitId reader) { return !leads[reader]; });
  }
  return merge;
}

std::optional<Objection> CutRules::check(const Placement& placement) const {
  for (const Merge& merge : merges_) {
    for (DeviceId link = 0; link < placement[merge.unit]; ++link) {
      if (!problem_.system.reaches(link, placement[merge.unit])) continue;
      if (auto objection = check(merge, link, placement)) return objection;
    }
  }
  return std::nullopt;
}

std::optional<Objection> CutRules::check(const Merge& merge, DeviceId link, const Placement& placement) const {
  const auto before = [&](UnitId unit) { return problem_.system.reaches(placement[unit], link); };
  std::vector<NodeId> crossing;
  for (const Wire& wire : merge.wires) {
    if (before(wire.from) && !std::ranges::all_of(wire.to, before)) crossing.push_back(wire.producer);
  }
  const auto between_statements = [&](NodeId id) { return begins_statements(problem_.graph[id].op); };
  if (causes_of_all(crossing) ||
      (std::ranges::all_of(crossing, between_statements) && std::ranges::all_of(merge.entries, before))) {
    return std::nullopt;
  }
  Objection objection{.kind = Objection::Kind::event_order, .moves = {{merge.unit, link}}};
  for (auto id = crossing.rbegin(); id != crossing.rend(); ++id)
    objection.moves.push_back({problem_.unit_of[*id], link});
  objection.reason = fmt::format("{}: {} could see rows in another order if {} stayed on {}",
                                 problem_.system[placement[merge.unit]].name,
                                 problem_.describe(problem_.units[merge.unit].nodes.back()),
                                 problem_.describe(crossing.back()), problem_.system[link].name);
  return objection;
}

}  // namespace eplc::placement
