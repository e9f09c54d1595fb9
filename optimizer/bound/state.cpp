#include "optimizer/bound/state.h"

#include <algorithm>

#include "ir/diagnostics.h"
#include "ir/walk.h"
#include "optimizer/bound/rules.h"

namespace eplc::optimizer::bounds {
namespace {

/// An `ExactSum` with room for the widest sum.
constexpr double kExactSumBytes = 336;
/// A host aggregate's class, whose size we do not know.
constexpr double kHostAggregateBytes = 256;

/// Each case follows the members of the class in runtime/core that implements the operator.
struct StateOf {
  const ir::Graph& graph;
  ir::NodeId id;
  Flows& flows;
  double rows;
  double keys;
  double delivery;

  Footprint of(const ir::Schema& columns) const { return row_of(graph, columns, flows.values()); }
  Footprint of(const std::vector<ir::ExprId>& exprs) const {
    std::vector<TypedExtent> values;
    values.reserve(exprs.size());
    for (const ir::ExprId expr : exprs) values.push_back({graph[expr].type, flows.values().of(expr, id)});
    return row(values);
  }
  template <class T>
  Footprint of_values(const std::vector<T>& items) const {
    std::vector<ir::ExprId> exprs;
    exprs.reserve(items.size());
    for (const T& item : items) exprs.push_back(item.value);
    return of(exprs);
  }
  Footprint input() const { return of(graph[graph[id].inputs.front()].output); }

  Footprint operator()(const ir::Source&) const { return {}; }
  Footprint operator()(const ir::Sink&) const { return {}; }
  Footprint operator()(const ir::Filter&) const { return {}; }
  Footprint operator()(const ir::Project&) const { return {}; }
  Footprint operator()(const ir::Pick&) const { return {}; }
  Footprint operator()(const ir::SetVariables&) const { return {}; }
  Footprint operator()(const ir::Start&) const { return {}; }
  Footprint operator()(const ir::Open&) const { return {}; }
  Footprint operator()(const ir::Enter&) const { return {}; }
  Footprint operator()(const ir::Close&) const { return {8}; }
  Footprint operator()(const ir::Send&) const { return {}; }
  Footprint operator()(const ir::Receive&) const { return {}; }
  Footprint operator()(const ir::Pace&) const { return {80}; }
  Footprint operator()(const ir::WarmUp&) const { return {24}; }

  /// With its share of each of the cascade's three lanes.
  Footprint operator()(const ir::Stream&) const {
    return rows == 0 ? Footprint{} : array(rows + 1, of(graph[id].output) + 8) + (array(rows + 1, {16}) * 3) + 16;
  }

  Footprint operator()(const ir::Prior& prior) const {
    double depth = 0;
    for (const ir::Prior::Lag& lag : prior.lags) depth = std::max<double>(depth, lag.distance);
    return keyed(keys, of(prior.partition_by), array(depth + 1, of_values(prior.lags)));
  }

  Footprint operator()(const ir::Window& window) const {
    constexpr double kBatchClockBytes = 48;
    if (window.pass_through) return {kBatchClockBytes};
    const Footprint stored = of(ir::stored_columns(graph, id));
    const double slots = rows + delivery + 1;
    Footprint entry = stored + 40;
    Footprint group{8};
    for (const ir::Retention& retention : window.retention) {
      const auto [per_row, per_group] = policy(retention, slots);
      entry = entry + per_row;
      group = group + per_group;
    }
    if (window.retention.empty()) entry = entry + 8;
    return pool(slots, entry) + keyed(keys + 1, of(window.group_by), group + 16) + timers(keys + 1) + 56;
  }

  /// What a retention adds to each row, and to each group.
  std::pair<Footprint, Footprint> policy(const ir::Retention& retention, double slots) const {
    using Parts = std::pair<Footprint, Footprint>;
    const auto unique = [&](const std::vector<ir::ExprId>& by) { return Parts({16}, map(slots, of(by), {4}) + 16); };
    const auto sorted = [&](const Footprint& order) { return Parts(order + 8, tree(slots, order + 32)); };
    return std::visit(ir::Overloaded{[](const ir::KeepLast&) { return Parts({8}, {16}); },
                                     [](const ir::KeepFirst&) { return Parts({8}, {24}); },
                                     [](const ir::KeepRecent&) { return Parts({16}, {24}); },
                                     [](const ir::KeepUntilQuiet&) { return Parts({16}, {24}); },
                                     [](const ir::KeepBatch&) { return Parts({16}, {72}); },
                                     [&](const ir::KeepUnique& keep) { return unique(keep.keys); },
                                     [&](const ir::KeepUntil&) { return sorted({16}); },
                                     [&](const ir::KeepBest& keep) {
                                       const Parts best = sorted(of_values(keep.order));
                                       const Parts first = keep.unique ? unique(*keep.unique) : Parts();
                                       return Parts(best.first + first.first, best.second + first.second);
                                     }},
                      retention);
  }

  Footprint accumulator(const ir::AggregateCall& call, bool removes) const {
    using enum ir::AggregateFunction;
    const Footprint value = of(call.arguments);
    const Footprint copies = call.distinct ? map(rows, value, {4}) : Footprint{};
    if (keeps_of(call, removes) == Keeps::rows) return copies + map(rows, {32}, value);
    switch (call.function) {
      case count:
        return copies + 8;
      case sum:
      case avg:
        return copies + (is_integer(graph[call.arguments.front()].type) ? 16 : 8 + kExactSumBytes);
      case stddev:
        return copies + (8 + (3 * kExactSumBytes));
      case host:
        return copies + kHostAggregateBytes;
      case avedev:
      case median:
        return copies + tree(rows, value);
      case min:
      case max:
      case first:
      case last:
      case min_by:
      case max_by:
      case only:
      case collect:
        return copies + array(call.offset + 1.0, value) + 8;
    }
    throw ir::Bug("no such aggregate function");
  }

  Footprint operator()(const ir::Aggregate& aggregate) const {
    const bool removes =
        aggregate.lifetime == ir::Aggregate::Lifetime::running && flows.into(id).removes.step.value() > 0;
    Footprint group{16};
    ir::Schema results;
    for (const auto& [column, call] : aggregate.results) {
      group = group + accumulator(call, removes);
      results.push_back(column);
    }
    if (flows.of(id).out.removes.step.value() > 0) group = group + of(results) + 8;
    const Footprint key = of_values(aggregate.keys) + (aggregate.sets.empty() ? 0 : 8);
    const bool waits = aggregate.report == ir::Aggregate::Report::each_row;
    return keyed(keys, key, group) + (waits ? array(delivery, input() + 16) : Footprint{}) + 8;
  }

  Footprint operator()(const ir::Join& join) const {
    const auto others = static_cast<double>(join.sides.size());
    Footprint all{8};
    for (const ir::NodeId side : graph[id].inputs) {
      const Footprint stored = of(graph[side].output) + 24;
      all = all + pool(rows, stored) + (index(rows) * others) + array(delivery, stored + 8);
    }
    return all;
  }

  Footprint operator()(const ir::Match& match) const {
    const auto greedy = std::ranges::count(match.states, ir::MatchState::Appetite::greedy, &ir::MatchState::appetite);
    const Footprint partial = of(match.registers) + (64 + (4 * static_cast<double>(greedy)));
    const Footprint list = array(rows, partial);
    const Footprint waiting = array(match.interval ? rows : 1, partial);
    return keyed(keys, of(match.partition_by), list + waiting) + timers(match.interval ? keys : 1) + (list * 2) +
           waiting + 8;
  }

  Footprint operator()(const ir::Pattern& pattern) const {
    std::vector<ir::ExprId> distinct;
    for (const ir::Term& term : pattern.terms) {
      const auto* every = std::get_if<ir::term::Every>(&term.kind);
      if (every != nullptr) distinct.insert(distinct.end(), every->distinct.begin(), every->distinct.end());
    }
    const Footprint key_sets = pool(distinct.empty() ? 1 : rows, map(keys, of(distinct) + 1, {8}));
    return pool(rows, of(pattern.registers) + 56) + index(rows) + timers(rows) + array(rows, {4}) + key_sets + 16;
  }

  Footprint operator()(const ir::Hold& hold) const {
    const bool all = hold.keep == ir::Hold::Keep::all;
    return (all ? array(rows, input() + 8) : Footprint{}) +
           (!all || hold.repeat_idle ? keyed(keys, of(hold.keys), (input() * 2) + 8) : Footprint{});
  }

  Footprint operator()(const ir::Throttle& throttle) const { return keyed(keys, of(throttle.keys), {32}) + 8; }

  Footprint operator()(const ir::Snapshot& snapshot) const { return map(rows, of(snapshot.serials) + 16, input()); }

  Footprint operator()(const ir::Arrange& arrange) const {
    const Footprint seen = arrange.distinct ? map(delivery, of(*arrange.distinct), {1}) : Footprint{};
    const Footprint sorter = array(delivery, input() + of_values(arrange.order) + 24);
    return seen + (arrange.order.empty() ? Footprint{} : sorter) + 16;
  }

  Footprint operator()(const ir::Modify&) const { return array(rows, {4}); }
};

}  // namespace

Footprint row_of(const ir::Graph& graph, const ir::Schema& columns, Values& values) {
  std::vector<TypedExtent> typed;
  for (const ir::ColumnId column : columns) typed.push_back({graph[column].type, values.of(column)});
  return row(typed);
}

Footprint state_of(const ir::Graph& graph, ir::NodeId id, const ir::Capacity& capacity, Flows& flows) {
  const auto number = [](std::uint32_t n) { return static_cast<double>(n); };
  return std::visit(StateOf{graph, id, flows, number(capacity.rows), number(capacity.keys), number(capacity.delivery)},
                    graph[id].op);
}

}  // namespace eplc::optimizer::bounds
