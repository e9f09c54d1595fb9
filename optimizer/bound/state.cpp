#include "optimizer/bound/state.h"

#include <algorithm>

#include "ir/analysis.h"
#include "ir/diagnostics.h"
#include "ir/walk.h"
#include "optimizer/bound/rules.h"
#include "optimizer/bound/sketches.h"

namespace eplc::optimizer::bounds {
namespace {

/// An `ExactSum` with room for the widest sum.
constexpr double kExactSumBytes = 336;

bool is_plain_sequence(const ir::Match& match) {
  constexpr std::size_t kLongest = 32;
  const std::size_t length = match.states.size();
  if (length < 2 || length > kLongest || match.starts.size() != 1 || match.interval || match.serial) return false;
  for (std::uint32_t i = 0; i + 1 < length; ++i) {
    if (match.states[i].final || match.states[i].next != std::vector{i + 1}) return false;
  }
  return match.states.back().next.empty();
}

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
  ir::Shape in() const { return flows.shape(graph[id].inputs.front()); }
  Footprint input() const { return of(graph[graph[id].inputs.front()].output); }

  Footprint operator()(const ir::Source&) const { return {}; }

  Footprint operator()(const ir::Filter&) const { return {}; }
  Footprint operator()(const ir::Project&) const { return {}; }
  Footprint operator()(const ir::Pick&) const { return {}; }
  Footprint operator()(const ir::Apply& apply) const { return {1.0 * ir::function_of(graph, apply).state_bytes}; }
  Footprint operator()(const ir::SetVariables&) const { return {}; }
  Footprint operator()(const ir::Start&) const { return {}; }
  Footprint operator()(const ir::Open&) const { return {}; }
  Footprint operator()(const ir::Enter&) const { return {24}; }
  Footprint operator()(const ir::Close&) const { return {8}; }
  Footprint operator()(const ir::Rank&) const { return {8}; }
  Footprint operator()(const ir::Shed& shed) const { return {shed.value ? 584.0 : 64.0}; }
  /// One more row, since a kept string is copied before the old one goes.
  Footprint operator()(const ir::Combine&) const { return map(keys + 1, {}, of(graph[id].output) + 16) + 24; }
  Footprint operator()(const ir::Send&) const { return {}; }
  Footprint operator()(const ir::Receive&) const { return {}; }
  Footprint operator()(const ir::Pace& pace) const { return {pace.after ? 104.0 : 80.0}; }
  Footprint operator()(const ir::WarmUp&) const { return {24}; }

  Footprint operator()(const ir::Sink&) const { return in().removes ? array(delivery, input() + 8) : Footprint{}; }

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
    // An expiry time is aligned to 8 bytes, even after an empty row.
    const double expiry = ir::has_timers(window) ? std::max(16 - stored.bytes, 12.0) : 0;
    if (ir::fits_ring(graph[id]) && !flows.is_searched(id)) return array(rows, stored + expiry) + 8;
    const double slots = slots_of(graph, id, rows);
    Footprint entry = stored + 40;
    Footprint group{8};
    for (const ir::Retention& retention : window.retention) {
      const auto [per_row, per_group] = policy(retention, slots);
      entry = entry + per_row;
      group = group + per_group;
    }
    if (window.retention.empty()) entry = entry + 8;
    return pool(slots, entry) + keyed(keys, of(window.group_by), group) + timers(keys) + 56;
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
                                     [&](const ir::KeepWhile& keep) {
                                       Parts parts({24}, {32});
                                       for (const auto& [column, call] : keep.tallies) {
                                         parts = {parts.first + of(call.arguments) + 8,
                                                  parts.second + accumulator(call, true)};
                                       }
                                       return parts;
                                     },
                                     [&](const ir::KeepUntil&) { return sorted({16}); },
                                     [&](const ir::KeepBest& keep) {
                                       const Parts best = sorted(of_values(keep.order));
                                       const Parts first = keep.unique ? unique(*keep.unique) : Parts();
                                       return Parts(best.first + first.first, best.second + first.second);
                                     }},
                      retention);
  }

  /// A ring if they leave in the order in which they came, and otherwise a map or a tree.
  Footprint held_values(const ir::AggregateCall& call, bool removes, double room) const {
    using enum ir::AggregateFunction;
    std::vector<ir::ExprId> operands = call.arguments;
    if (call.filter) operands.push_back(*call.filter);
    const bool in_turn = !removes || (in().fifo && ir::effects_of(graph, operands).deterministic());
    const bool is_sorted = call.function == min_by || call.function == max_by || call.function == only;
    return in_turn && !is_sorted ? array(room, of(call.arguments))
                                 : map(room, of(call.identity) + 8, of(call.arguments));
  }

  Footprint accumulator(const ir::AggregateCall& call, bool removes) const {
    using enum ir::AggregateFamily;
    const ir::AggregateInfo& info = ir::info(call.function);
    const Footprint value = of(call.arguments);
    const double room = rows + 1;
    const Footprint copies = call.distinct ? map(room, value, {4}) : Footprint{};
    if (keeps_of(call, removes) == Keeps::rows) return copies + held_values(call, removes, room);
    switch (info.family) {
      case count:
        return copies + 8;
      case first_to_leave:
        return value + 8;
      case sum:
        return copies + (is_integer(graph[call.arguments.front()].type) ? 16 : 8 + kExactSumBytes);
      case statistic:
        return copies +
               (info.statistic.sums > 0 ? Footprint{8.0 + (info.statistic.sums * kExactSumBytes)} : tree(room, value));
      case host:
        return copies + (16.0 + graph.host_functions[call.host.value()].state_bytes);
      case sketch:
        return copies + sketch_footprint(call, removes, room, value);
      case extreme:
      case position:
      case extreme_by:
      case collect:
        return copies + array(call.offset + 1.0, value) + 8;
    }
    throw ir::Bug("no such aggregate function");
  }

  Footprint operator()(const ir::Aggregate& aggregate) const {
    const bool removes = aggregate.lifetime == ir::Aggregate::Lifetime::running && in().removes;
    Footprint group{16};
    ir::Schema results;
    for (const auto& [column, call] : aggregate.results) {
      group = group + accumulator(call, removes);
      results.push_back(column);
    }
    if (flows.shape(id).removes) group = group + of(results) + 8;
    const Footprint key = of_values(aggregate.keys) + (aggregate.sets.empty() ? 0 : 8);
    const bool waits = aggregate.report == ir::Aggregate::Report::each_row;
    return keyed(keys, key, group) + (waits ? array(delivery, input() + 16) : Footprint{}) + 16;
  }

  Footprint operator()(const ir::Join& join) const {
    const auto others = static_cast<double>(join.sides.size());
    Footprint all{8};
    for (const ir::NodeId side : graph[id].inputs) {
      const Footprint stored = of(graph[side].output) + 24;
      all = all + pool(rows + 1, stored) + (index(rows + 1) * others) + array(delivery + 1, stored + 8) + 8;
    }
    return all;
  }

  Footprint operator()(const ir::Match& match) const {
    if (is_plain_sequence(match)) return keyed(keys, of(match.partition_by), array(rows - 1, of(match.registers)));
    const auto greedy = std::ranges::count(match.states, ir::MatchState::Appetite::greedy, &ir::MatchState::appetite);
    const Footprint partial = of(match.registers) + (64 + (4 * static_cast<double>(greedy)));
    const double room = rows + static_cast<double>(match.starts.size());
    const Footprint list = array(room, partial);
    const Footprint waiting = array(match.interval ? room : 1, partial);
    return keyed(keys, of(match.partition_by), list + waiting) + timers(match.interval ? keys : 1) + (list * 2) +
           waiting + 8;
  }

  Footprint operator()(const ir::Pattern& pattern) const {
    std::vector<ir::ExprId> distinct;
    int repeats = 0;
    for (const ir::Term& term : pattern.terms) {
      const auto* every = std::get_if<ir::term::Every>(&term.kind);
      if (every != nullptr) distinct.insert(distinct.end(), every->distinct.begin(), every->distinct.end());
      if (every != nullptr) ++repeats;
    }
    const Footprint key_sets = pool(distinct.empty() || repeats == 1 ? 1 : rows, map(keys, of(distinct) + 1, {8}));
    const double room = rows + static_cast<double>(pattern.terms.size());
    return pool(room, of(pattern.registers) + 56) + index(room) + timers(room) + array(room, {4}) + key_sets + 16;
  }

  Footprint operator()(const ir::Hold& hold) const {
    const bool all = hold.keep == ir::Hold::Keep::all;
    return (all ? array(rows, input() + 8) : Footprint{}) +
           (!all || hold.repeat_idle ? keyed(keys, of(hold.keys), (input() * 2) + 16) + 8 : Footprint{});
  }

  Footprint operator()(const ir::Throttle& throttle) const { return keyed(keys, of(throttle.keys), {32}) + 8; }

  Footprint operator()(const ir::Snapshot& snapshot) const { return map(rows + 1, of(snapshot.serials) + 16, input()); }

  Footprint operator()(const ir::Arrange& arrange) const {
    const Footprint seen =
        arrange.distinct ? map(delivery, of(*arrange.distinct), {1}) + of(*arrange.distinct) + 8 : Footprint{};
    const Footprint sorter = array(delivery, input() + of_values(arrange.order) + 24);
    return seen + (arrange.order.empty() ? Footprint{} : sorter) + 16;
  }

  Footprint operator()(const ir::Modify& modify) const { return array(flows.room_for(modify.window), {4}); }
};

}  // namespace

Footprint row_of(const ir::Graph& graph, const ir::Schema& columns, Values& values) {
  std::vector<TypedExtent> typed;
  for (const ir::ColumnId column : columns) typed.push_back({graph[column].type, values.of(column)});
  return row(typed);
}

double slots_of(const ir::Graph& graph, ir::NodeId window, double rows) {
  return (rows * (ir::modified_windows(graph)[window] ? 2 : 1)) + 1;
}

Footprint state_of(const ir::Graph& graph, ir::NodeId id, const ir::Capacity& capacity, Flows& flows) {
  const auto number = [](std::uint32_t n) { return static_cast<double>(n); };
  const StateOf state{graph, id, flows, number(capacity.rows), number(capacity.keys), number(capacity.delivery)};
  Footprint all = std::visit(state, graph[id].op);
  for (const ir::Fold& fold : folds_of(graph, id)) {
    Footprint accumulator = state.accumulator(fold.call, false);
    // It lives on the stack, where a small one is no more than any local.
    if (keeps_of(fold.call, false) == Keeps::summary) accumulator.bytes = 0;
    all = all + accumulator;
  }
  return all;
}

std::vector<ir::Fold> folds_of(const ir::Graph& graph, ir::NodeId id) {
  std::vector<ir::Fold> folds;
  for (const ir::ExprId expr : ir::subexpressions(graph, ir::exprs_of(graph[id].op))) {
    if (const auto* fold = std::get_if<ir::Fold>(&graph[expr].kind)) folds.push_back(*fold);
  }
  return folds;
}

}  // namespace eplc::optimizer::bounds
