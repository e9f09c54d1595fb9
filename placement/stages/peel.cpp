#include "placement/stages/peel.h"

#include <algorithm>

#include "placement/fleet/rewrites.h"
#include "placement/fleet/rules.h"

namespace eplc::placement {
namespace {

using ir::NodeId;
using NodeSet = std::set<NodeId>;

constexpr DeviceId kShards = 0;
constexpr std::string_view kOutOfOrder = "its rows could not be put back in order after a change of shard";

/// With `from` itself.
NodeSet descendants(const ir::Consumers& consumers, NodeId from) {
  NodeSet seen;
  for (std::vector<NodeId> pending{from}; !pending.empty();) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (seen.insert(id).second) pending.insert(pending.end(), consumers[id].begin(), consumers[id].end());
  }
  return seen;
}

template <class Items>
bool overlap(const Items& some, const Items& others) {
  return std::ranges::find_first_of(some, others) != some.end();
}

bool keeps_no_state(const ir::Op& op) {
  return ir::is_rowwise(op) || ir::is_one_of<ir::Shed, ir::Stream, ir::Rank, ir::Sink>(op);
}

/// `#time_batch(1 min, 0L)` before an aggregate: its batches begin and end at the same times whichever rows it sees.
bool has_fixed_batches(const ir::Graph& graph, NodeId id) {
  const auto* window = std::get_if<ir::Window>(&graph[id].op);
  if (window == nullptr || !window->pass_through || graph[id].context) return false;
  const auto& keep = std::get<ir::KeepBatch>(window->retention.front());
  return keep.reference && !keep.size && !keep.timestamp && !keep.force_update && !keep.start_eager &&
         ir::effects_of(graph, graph[id].op).deterministic();
}

/// The consumers of each node, and what it makes deliver without an edge: a window that it modifies, a context that
/// it opens.
ir::Consumers driven_by(const ir::Graph& graph) {
  ir::Consumers driven = ir::consumers_of(graph);
  for (const NodeId id : graph.nodes.ids()) {
    if (const auto* modify = std::get_if<ir::Modify>(&graph[id].op)) driven[id].push_back(modify->window);
    const auto* open = std::get_if<ir::Open>(&graph[id].op);
    for (const NodeId inside : open != nullptr ? graph.nodes.ids() : std::vector<NodeId>()) {
      if (graph[inside].context == open->context) driven[id].push_back(inside);
    }
  }
  return driven;
}

/// The operators from which on all is done for each key by itself, up to the results. If those need no order among
/// keys, neither do the timers on the way.
ir::Table<NodeId, bool> keyed_to_the_end(const ir::Graph& graph, const ir::SourceKeys& keys) {
  const ir::Partitioning partitioning = ir::partition_by(graph, keys);
  const ir::Consumers consumers = driven_by(graph);
  const auto keeps_keys_apart = [&](NodeId id) {
    const auto* combine = std::get_if<ir::Combine>(&graph[id].op);
    return partitioning.obstacles[id].empty() || has_fixed_batches(graph, id) ||
           (combine != nullptr && combine->reference);
  };
  ir::Table<NodeId, bool> keyed;
  for (const NodeId id : graph.nodes.ids())
    keyed.add(std::ranges::all_of(descendants(consumers, id), keeps_keys_apart));
  return keyed;
}

class Peeler {
 public:
  Peeler(const ir::Graph& graph, const std::vector<Port>& ports, const Offer& offer, const PeelTerms& terms)
      : ports_(ports), offer_(offer), terms_(terms), graph_(fleet_.graph) {
    fleet_.system.nodes = {{.name = "shards", .count = 2}, {.name = "later"}};
    fleet_.system.links = {{kShards, kShards + 1}};
    fleet_.system.per_device = terms.per_device;
    fleet_.fleet.keyings = {{kShards}};
    view_as_fleet(graph);
  }

  Peeled run() {
    rewrite();
    judge();
    take_units();
    return finish();
  }

 private:
  /// Two rows of one event could get to different shards, and nothing would tell which came first.
  bool has_rival(PortId port, const std::map<PortId, NodeSet>& reach) const {
    const Causes& causes = ports_[port].rows.causes;
    return causes && std::ranges::any_of(reach, [&](const auto& other) {
             const Causes& others = ports_[other.first].rows.causes;
             return other.first != port && others && overlap(*causes, *others) && overlap(reach.at(port), other.second);
           });
  }

  /// The ports whose rows are as good as events become sources.
  void view_as_fleet(const ir::Graph& graph) {
    const ir::Consumers consumers = driven_by(graph);
    std::map<PortId, NodeSet> reach;
    std::map<PortId, NodeId> nodes;
    for (const NodeId id : graph.nodes.ids()) {
      if (const ir::Receive* port = as_port(graph[id]))
        reach[port->channel] = descendants(consumers, nodes[port->channel] = id);
    }
    std::map<NodeId, std::string> names;
    NodeSet unknown_times;
    for (const auto& [port, id] : nodes) {
      const Rows& rows = ports_[port].rows;
      if (!offer_.ports.contains(port) || !(rows.causes || rows.partial) || has_rival(port, reach)) {
        unknown_times.insert(reach[port].begin(), reach[port].end());
        continue;
      }
      const std::string& name = names[id] = std::to_string(port);
      viewed_[name] = graph[id].op;
      if (offer_.keys.contains(port)) fleet_.fleet.keyings.front().fields[name] = offer_.keys.at(port);
    }
    // Only what comes from a home is split, and a split is exact only for rows that events cause.
    for (const auto& [port, id] : nodes) {
      if (names.contains(id) && !overlap(reach[port], unknown_times)) fleet_.fleet.homes[names[id]] = kShards;
    }
    graph_ = with_sources_for(graph, names);
  }

  ir::Table<NodeId, bool> free_of_order() const {
    if (terms_.in_order) return ir::Table<NodeId, bool>(graph_.nodes.size());
    return keyed_to_the_end(graph_, fleet_.fleet.keyings.front().in(graph_));
  }

  void rewrite() {
    SplitTerms terms{terms_.anchors};
    const ir::Table<NodeId, bool> is_free = free_of_order();
    for (const NodeId id : graph_.nodes.ids()) {
      if (is_free[id]) terms.whole.insert(id);
    }
    graph_ = rank_timers(split_aggregates(std::move(graph_), fleet_.system, fleet_.fleet, terms), fleet_.fleet);
    consumers_ = driven_by(graph_);
  }

  bool is_port(NodeId id) const { return ir::is_one_of<ir::Source, ir::Receive>(graph_[id].op); }

  /// Whatever rows a sender has made, a shard may filter and print them.
  bool may_read(NodeId id) const {
    if (std::holds_alternative<ir::Source>(graph_[id].op)) return true;
    const auto only_prints = [&](NodeId reader) {
      return reader == id || (ir::is_one_of<ir::Filter, ir::Project, ir::Pick, ir::Sink>(graph_[reader].op) &&
                              ir::effects_of(graph_, graph_[reader].op).deterministic());
    };
    return offer_.by_sender && !terms_.in_order && offer_.ports.contains(as_port(graph_[id])->channel) &&
           std::ranges::all_of(descendants(consumers_, id), only_prints);
  }

  void judge() {
    const FleetRules rules(fleet_);
    const ir::Table<NodeId, bool> is_free = free_of_order();
    std::vector<std::pair<NodeId, NodeId>> bonds = rules.bonds();
    ir::Table<NodeId, ir::Effects> effects;
    for (const NodeId id : graph_.nodes.ids()) {
      effects.add(ir::effects_of(graph_, graph_[id].op));
      const std::string& reason = rules.reason(id, kShards);
      const bool is_excused = !reason.empty() && is_free[id];
      reasons_.add(is_excused ? "" : reason);
      for (const NodeId later : is_excused ? descendants(consumers_, id) : NodeSet()) bonds.emplace_back(id, later);
    }
    std::erase_if(bonds, [&](const auto& bond) { return is_port(bond.first); });
    units_ = units_of(graph_, effects, bonds);
  }

  bool may_take(const Unit& unit) const {
    const auto is_at_hand = [&](NodeId input) {
      return is_port(input) ? may_read(input) : taken_[input] || std::ranges::binary_search(unit.nodes, input);
    };
    return std::ranges::all_of(unit.nodes, [&](NodeId id) {
      const bool ends_order = terms_.in_order && std::holds_alternative<ir::Sink>(graph_[id].op);
      return !is_port(id) && !withheld_[id] && !ends_order && reasons_[id].empty() &&
             std::ranges::all_of(graph_[id].inputs, is_at_hand);
    });
  }

  /// What merges rows has to see them in the order of one machine, which only the ports are sure to keep. So all
  /// that leads to such an operator goes where that does, back to the steps of a split aggregate.
  bool withhold_ways_to_merges() {
    std::vector<NodeId> pending;
    for (const Unit& unit : units_) {
      if (unit.merges && !taken_[unit.nodes.front()])
        pending.insert(pending.end(), unit.nodes.begin(), unit.nodes.end());
    }
    bool changed = false;
    for (NodeSet seen; !pending.empty();) {
      const NodeId id = pending.back();
      pending.pop_back();
      if (is_partial_step(graph_[id].op) || !seen.insert(id).second) continue;
      changed |= taken_[id];
      withheld_[id] = true;
      pending.insert(pending.end(), graph_[id].inputs.begin(), graph_[id].inputs.end());
    }
    return changed;
  }

  void take_units() {
    withheld_ = ir::Table<NodeId, bool>(graph_.nodes.size());
    do {
      taken_ = ir::Table<NodeId, bool>(graph_.nodes.size());
      for (const Unit& unit : units_) {
        if (!may_take(unit)) continue;
        for (const NodeId id : unit.nodes) taken_[id] = true;
      }
    } while (withhold_ways_to_merges());
  }

  /// For each statement that is left, the first reason.
  std::vector<Hindrance> hindrances() const {
    std::vector<Hindrance> all;
    std::set<ir::StatementId> named;
    for (const NodeId id : graph_.nodes.ids()) {
      const ir::Node& node = graph_[id];
      const auto is_unread = [&](NodeId input) { return is_port(input) && !may_read(input); };
      const bool waits = !keeps_no_state(node.op) && std::ranges::any_of(node.inputs, is_unread);
      const std::string reason = reasons_[id].empty() && waits ? std::string(kOutOfOrder) : reasons_[id];
      if (!is_port(id) && !reason.empty() && named.insert(node.statement).second)
        all.push_back({role_of(node.op), node.where, reason});
    }
    return all;
  }

  Peeled finish() {
    const ir::Partitioning partitioning = ir::partition_by(graph_, fleet_.fleet.keyings.front().in(graph_));
    Peeled peeled{graph_, taken_, hindrances()};
    for (const NodeId id : graph_.nodes.ids()) {
      const ir::Op& op = graph_[id].op;
      if (const auto* source = std::get_if<ir::Source>(&op)) peeled.graph.nodes[id].op = viewed_.at(source->name);
      if (!taken_[id]) continue;
      peeled.stateful += keeps_no_state(op) ? 0 : 1;
      peeled.folding_whole_groups += is_partial_step(op) && !partitioning.key_columns[id].empty() ? 1 : 0;
      peeled.stateless += ir::is_rowwise(op) ? 1 : 0;
    }
    return peeled;
  }

  const std::vector<Port>& ports_;
  const Offer& offer_;
  const PeelTerms& terms_;
  Deployment fleet_;
  ir::Graph& graph_;
  /// The ports that sources stand for, by the names of those.
  std::map<std::string, ir::Op> viewed_;
  ir::Consumers consumers_;
  ir::Table<NodeId, std::string> reasons_;
  std::vector<Unit> units_;
  ir::Table<NodeId, bool> taken_;
  ir::Table<NodeId, bool> withheld_;
};

}  // namespace

Peeled peel(const ir::Graph& graph, const std::vector<Port>& ports, const Offer& offer, const PeelTerms& terms) {
  return Peeler(graph, ports, offer, terms).run();
}

}  // namespace eplc::placement
