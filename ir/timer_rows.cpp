// Which edges carry rows that no event has caused.
#include <algorithm>

#include "ir/analysis.h"
#include "ir/partitioning.h"

namespace eplc::ir {
namespace {

/// What timers can make an edge carry.
struct TimerRows {
  bool inserts = false;
  bool removes = false;

  bool any() const { return inserts || removes; }
  bool operator==(const TimerRows&) const = default;
  TimerRows operator|(const TimerRows& more) const { return {inserts || more.inserts, removes || more.removes}; }
};

constexpr TimerRows kAnyRows{true, true};

bool waits_for_time(const Term& term) {
  return std::holds_alternative<term::Interval>(term.kind) || std::holds_alternative<term::At>(term.kind);
}

/// Whether removed rows alone can never make it insert one.
bool only_passes_removals(const Op& op) {
  if (const auto* pick = std::get_if<Pick>(&op)) return pick->rows == Pick::Rows::inserted;
  if (const auto* aggregate = std::get_if<Aggregate>(&op))
    return aggregate->report != Aggregate::Report::changed_groups;
  return is_one_of<Filter, Project, Apply, Prior, Join, Stream, Enter, Sink, Rank, Shed, Send, Match>(op);
}

TimerRows of_own_timers(const Node& node) {
  if (const auto* pattern = std::get_if<Pattern>(&node.op))
    return {std::ranges::any_of(pattern->terms, waits_for_time)};
  if (const auto* window = std::get_if<Window>(&node.op))
    return std::ranges::any_of(window->retention, holds_batches) ? kAnyRows : TimerRows{false, has_timers(node.op)};
  return is_one_of<Pace, Start>(node.op) || has_timers(node.op) ? kAnyRows : TimerRows{};
}

}  // namespace

Table<NodeId, bool> driven_by_timers(const Graph& graph) {
  const Table<NodeId, Shape> shapes = shapes_of(graph);
  Table<NodeId, TimerRows> rows(graph.nodes.size());
  for (bool changed = true; changed;) {
    changed = false;
    const auto add = [&](NodeId id, TimerRows more) {
      more.removes &= shapes[id].removes;
      changed |= (rows[id] | more) != rows[id];
      rows[id] = rows[id] | more;
    };
    for (const NodeId id : graph.nodes.ids()) {
      const Node& node = graph[id];
      TimerRows in;
      for (const NodeId input : node.inputs) in = in | rows[input];
      const bool mixes = in.inserts || (in.removes && !only_passes_removals(node.op));
      add(id, (mixes ? kAnyRows : in) | of_own_timers(node));
      if (const auto* modify = std::get_if<Modify>(&node.op); modify != nullptr && in.inserts)
        add(modify->window, kAnyRows);
    }
  }
  Table<NodeId, bool> driven;
  for (const TimerRows& edge : rows) driven.add(edge.any());
  return driven;
}

}  // namespace eplc::ir
