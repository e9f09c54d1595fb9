#include "placement/load/causes.h"

#include "ir/analysis.h"
#include "ir/partitioning.h"

namespace eplc::placement {
namespace {

using ir::NodeId;

double rows_of(const ir::Estimate& estimate) { return estimate.inserts + estimate.removes; }

Shares by_the_clock() { return {{Cause{}, 1}}; }

/// Whether it sums up its input at set times, and so delivers as many rows from fewer.
bool has_own_pace(const ir::Node& node, const Estimated& estimates, NodeId id, bool is_timed) {
  const bool sums_up = ir::is_one_of<ir::Hold, ir::Throttle, ir::Combine>(node.op) ||
                       (is_timed && ir::is_one_of<ir::Aggregate, ir::Arrange>(node.op));
  return sums_up && estimates[id].inserts < estimates[node.inputs.front()].inserts / 2;
}

double share_kept(const Shares& shares, const std::vector<double>& keeps) {
  double kept = 0;
  for (const auto& [cause, share] : shares) kept += share * (cause.kind == Cause::Kind::drop ? keeps[cause.which] : 1);
  return kept;
}

}  // namespace

/// Streams come before the statements that feed them, so it goes over the graph until nothing moves.
Causes::Causes(const ir::Graph& graph, const Estimated& estimates, bool through_drops)
    : taken_(graph.nodes.size(), by_the_clock()), delivered_(graph.nodes.size(), by_the_clock()) {
  constexpr int kMostPasses = 32;
  const ir::Table<NodeId, bool> timed = ir::driven_by_timers(graph);
  const auto mix_inputs = [&](NodeId id) -> Shares {
    if (std::holds_alternative<ir::Source>(graph[id].op))
      return {{{Cause::Kind::source, static_cast<std::uint32_t>(id)}, 1}};
    double rows = 0;
    for (const NodeId input : graph[id].inputs) rows += rows_of(estimates[input]);
    if (rows == 0) return by_the_clock();
    Shares shares;
    for (const NodeId input : graph[id].inputs) {
      for (const auto& [cause, share] : delivered_[input]) shares[cause] += share * rows_of(estimates[input]) / rows;
    }
    return shares;
  };
  bool has_moved = true;
  for (int pass = 0; pass < kMostPasses && std::exchange(has_moved, false); ++pass) {
    for (const NodeId id : graph.nodes.ids()) {
      Shares shares = mix_inputs(id);
      has_moved |= shares != taken_[id];
      taken_[id] = shares;
      const auto* shed = std::get_if<ir::Shed>(&graph[id].op);
      if (shed != nullptr && !through_drops) shares = {{{Cause::Kind::drop, shed->number}, 1}};
      delivered_[id] = has_own_pace(graph[id], estimates, id, timed[id]) ? by_the_clock() : shares;
    }
  }
}

ir::Estimates thinned(ir::Estimates estimates, const ir::Graph& graph, const std::vector<double>& keeps) {
  const Causes causes(graph, estimates.at(ir::index(ir::Outlook::mean)));
  const ir::Table<NodeId, ir::Shape> shapes = ir::shapes_of(graph);
  for (const NodeId id : graph.nodes.ids()) {
    const double taken = share_kept(causes.taken(id), keeps);
    const double delivered = share_kept(causes.delivered(id), keeps);
    for (Estimated& each : estimates) {
      ir::Estimate& estimate = each[id];
      estimate.work = estimate.work * taken;
      estimate.busy *= taken;
      estimate.inserts *= delivered;
      estimate.removes *= delivered;
      if (shapes[id].single || !estimate.regular) estimate.deliveries *= delivered;
    }
  }
  return estimates;
}

}  // namespace eplc::placement
