#include "placement/model/cuts.h"

#include <algorithm>

namespace eplc::placement {
namespace {

using ir::NodeId;

bool begins_statements(const ir::Op& op) { return ir::is_one_of<ir::Source, ir::Stream>(op); }

/// Whether it is known to deliver at most once for each delivery that it gets.
bool delivers_once(const ir::Op& op) {
  return ir::is_one_of<ir::Stream, ir::Shed, ir::Filter, ir::Project, ir::Pick, ir::Prior, ir::Window, ir::Aggregate,
                       ir::Match, ir::Throttle, ir::WarmUp, ir::Arrange, ir::SetVariables>(op);
}

class CutRules {
 public:
  explicit CutRules(Space& space) : space_(space), problem_(space.problem), causes_(problem_.graph.nodes.size()) {
    for (const Unit& unit : problem_.units) {
      for (const NodeId id : unit.nodes) {
        const ir::Node& node = problem_.graph[id];
        causes_[id] =
            ir::is_one_of<ir::Source>(node.op) ? std::vector{id} : causes_of(node, problem_.shapes[id], causes_);
      }
    }
  }

  /// Whatever holds for a merge holds for those that lead to it, so only the last ones need rules.
  void run() {
    std::vector<bool> covered(problem_.units.size());
    for (UnitId unit = covered.size(); unit-- > 0;) {
      if (problem_.units[unit].merges && !covered[unit]) add_rules(ways_to(unit));
      if (!problem_.units[unit].merges && !covered[unit]) continue;
      for (const UnitId feeder : problem_.feeders[unit]) covered[feeder] = true;
    }
  }

 private:
  struct Merge {
    UnitId unit = 0;
    /// The wires on the ways to it, with only the readers that are.
    std::vector<Wire> wires;
    /// The units on those ways that hold a `Stream` or a `Source`.
    std::vector<UnitId> entries;
    /// Some unit has two ways to it.
    bool forks = false;
  };

  Merge ways_to(UnitId unit) const {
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
    std::vector<std::size_t> ways(leads.size());
    for (const Wire& wire : problem_.wires) {
      if (!leads[wire.from]) continue;
      std::erase_if(merge.wires.emplace_back(wire).to, [&](UnitId reader) { return !leads[reader]; });
      merge.forks |= (ways[wire.from] += merge.wires.back().to.size()) > 1;
    }
    return merge;
  }

  void add_rules(const Merge& merge) {
    const LinkSet& links = space_.routing.tracks[merge.unit].links;
    for (LinkId link = 0; link < problem_.system.links.size(); ++link) {
      if (!links[link]) continue;
      const std::size_t tolls = space_.tolls.size();
      Rule rule = rule_for(merge, link);
      if ((rule.breaks_first.empty() && rule.rivals.empty()) || (rule.breaks_second && rule.breaks_second->empty())) {
        space_.tolls.resize(tolls);
      } else {
        space_.rules.push_back(std::move(rule));
      }
    }
  }

  Rule rule_for(const Merge& merge, LinkId link) {
    Rule rule{.merge = merge.unit, .link = link};
    const bool has_second = can_all_be_before(merge.entries, link);
    std::vector<ItemId> breaks_second;
    std::map<NodeId, std::vector<ItemId>> caused_by;
    for (const Wire& wire : merge.wires) {
      const Causes& causes = causes_[wire.producer];
      const bool is_inner =
          has_second && !begins_statements(problem_.graph[wire.producer].op) && !is_gate(problem_.graph, wire.producer);
      const auto toll = !causes || merge.forks || is_inner ? toll_of(wire, link) : std::nullopt;
      if (!toll) continue;
      if (is_inner) breaks_second.push_back(*toll);
      if (!causes) rule.breaks_first.push_back(*toll);
      for (const NodeId source : causes.value_or(std::vector<NodeId>{})) caused_by[source].push_back(*toll);
    }
    for (auto& [source, tolls] : caused_by) {
      if (merge.forks && tolls.size() > 1) rule.rivals.push_back(std::move(tolls));
    }
    if (!has_second) return rule;
    if (const auto beyond = space_.add({std::nullopt, merge.entries, link})) breaks_second.push_back(*beyond);
    rule.breaks_second = std::move(breaks_second);
    return rule;
  }

  bool can_all_be_before(const std::vector<UnitId>& units, LinkId link) const {
    const System& system = problem_.system;
    std::vector<bool> before(system.size());
    before[system.links[link].from] = true;
    for (LinkId id = 0; id < system.links.size(); ++id) {
      if (space_.upstream[system.links[link].from][id]) before[system.links[id].from] = true;
    }
    return std::ranges::all_of(units, [&](UnitId unit) { return before[space_.devices_of(unit).front()]; });
  }

  std::optional<ItemId> toll_of(const Wire& wire, LinkId link) {
    // The steps of a split aggregate take their rows in any order, and hide it from what comes after.
    const auto is_partial = [&](NodeId id) { return is_partial_step(problem_.graph[id].op); };
    if (is_partial(wire.producer)) return std::nullopt;
    Toll toll{wire.from, wire.to, link};
    std::erase_if(toll.readers, [&](UnitId reader) {
      return std::ranges::all_of(problem_.units[reader].nodes, is_partial) ||
             std::ranges::count(space_.routing.path(problem_.system, wire.from, reader), link) == 0;
    });
    return space_.add(std::move(toll));
  }

  Space& space_;
  const Problem& problem_;
  ir::Table<NodeId, Causes> causes_;
};

}  // namespace

Causes causes_of(const ir::Node& node, ir::Shape shape, const ir::Table<NodeId, Causes>& of_inputs) {
  if (!delivers_once(node.op) || acts_alone(node.op) || node.context || !shape.single) return std::nullopt;
  std::vector<NodeId> sources;
  for (const NodeId input : node.inputs) {
    if (!of_inputs[input]) return std::nullopt;
    sources.insert(sources.end(), of_inputs[input]->begin(), of_inputs[input]->end());
  }
  std::ranges::sort(sources);
  return std::ranges::adjacent_find(sources) == sources.end() ? Causes(sources) : std::nullopt;
}

void add_order_rules(Space& space) { CutRules(space).run(); }

}  // namespace eplc::placement
