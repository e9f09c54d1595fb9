#include "optimizer/bound/rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/diagnostics.h"

namespace eplc::optimizer::bounds {

namespace {

/// A row that leaves is evaluated anew. So a value that it had from the clock stays, if it is looked for by value and
/// not by its row.
bool outlives_rows(const ir::Graph& graph, const ir::AggregateCall& call) {
  const ir::AggregateFamily family = ir::info(call.function).family;
  const bool goes_by_row = family == ir::AggregateFamily::position || family == ir::AggregateFamily::collect;
  return call.ever || (!goes_by_row && ir::effects_of(graph, call.arguments).reads_clock);
}

/// Whether a window on the way to it delivers without any row, again and again.
bool forces_updates(const ir::Graph& graph, ir::NodeId id) {
  const auto forces = [](const ir::Retention& keep) {
    const auto* batch = std::get_if<ir::KeepBatch>(&keep);
    return batch != nullptr && batch->force_update;
  };
  if (const auto* window = std::get_if<ir::Window>(&graph[id].op))
    return std::ranges::any_of(window->retention, forces);
  return !std::holds_alternative<ir::Stream>(graph[id].op) &&
         std::ranges::any_of(graph[id].inputs, [&](ir::NodeId input) { return forces_updates(graph, input); });
}

}  // namespace

Keeps keeps_of(const ir::AggregateCall& call, bool removes) {
  using enum ir::AggregateFamily;
  const ir::AggregateInfo& info = ir::info(call.function);
  const Keeps summary = call.distinct ? Keeps::distinct_values : Keeps::summary;
  const bool slides = removes && !call.ever;
  switch (info.family) {
    case count:
    case sum:
    case host:
    case first_to_leave:
      return summary;
    case statistic:
      return info.statistic.sums > 0 ? summary : Keeps::distinct_values;
    case sketch:
      if (call.function == ir::AggregateFunction::approx_quantile) return Keeps::distinct_values;
      return slides && call.function == ir::AggregateFunction::approx_distinct ? Keeps::distinct_values : summary;
    case collect:
      return Keeps::rows;
    case extreme:
    case position:
    case extreme_by:
      return slides ? Keeps::rows : summary;
  }
  throw ir::Bug("no such aggregate function");
}

WorstCase Flows::Rules::operator()(const ir::Receive&) const {
  throw ir::Bug("bounds are found before a graph is cut");
}

WorstCase Flows::Rules::operator()(const ir::Source& source) const {
  const ir::SourceLimits& limits = declarations.sources.at(id);
  const Limit rate =
      limits.max_rate_hz ? Limit(*limits.max_rate_hz) : Limit::wanting(fmt::format("'max_rate' of {}", source.name));
  return {{.inserts = {1, 1, Limit::none(), limits.burst, rate}}};
}

WorstCase Flows::Rules::operator()(const ir::Stream&) const {
  WorstCase worst{in, rows(in.rows().step)};
  for (Count* count : {&worst.out.inserts, &worst.out.removes, &worst.out.deliveries}) {
    count->step = least(count->step, worst.rows);
  }
  return worst;
}

/// Rows of further keys pass, so it needs no bound on them.
WorstCase Flows::Rules::operator()(const ir::Combine& combine) const {
  constexpr double kMostKeys = 8;
  const Limit held = least(distinct(combine.keys), kMostKeys);
  WorstCase worst{.out = in, .rows = held, .keys = held};
  worst.out.inserts = worst.out.deliveries = in.inserts + Count::once(held);
  return worst;
}

WorstCase Flows::Rules::operator()(const ir::Pick& pick) const {
  Flow out = in;
  if (pick.rows != ir::Pick::Rows::inserted) out.inserts = pick.rows == ir::Pick::Rows::both ? in.rows() : in.removes;
  return {out};
}

/// Only a declaration can say how many items a call pushes.
WorstCase Flows::Rules::operator()(const ir::Apply&) const {
  const Limit items = rows(Limit::none());
  return {{in.inserts * items, in.removes * items, in.deliveries, in.ticks, in.live * items}};
}

WorstCase Flows::Rules::operator()(const ir::Prior& prior) const {
  return {.out = in, .keys = keys(distinct(prior.partition_by))};
}

WorstCase Flows::Rules::operator()(const ir::Aggregate& aggregate) const {
  using Lifetime = ir::Aggregate::Lifetime;
  const bool running = aggregate.lifetime == Lifetime::running;
  // Within a delivery, a row may come before the one that it replaces goes.
  const Limit present = running ? in.live + in.inserts.delivery : in.inserts.delivery;
  WorstCase worst{in};
  for (const auto& [column, call] : aggregate.results) {
    Limit seen = outlives_rows(graph, call) && running ? in.inserts.ever() : present;
    if (call.function == ir::AggregateFunction::approx_quantile && !call.distinct && !(running && input_removes))
      seen = least(seen, call.sketch.width);
    const Keeps keeps = keeps_of(call, running && input_removes);
    if (keeps == Keeps::rows) worst.rows = most(worst.rows, seen);
    if (keeps == Keeps::distinct_values) worst.rows = most(worst.rows, least(distinct(call.arguments), seen));
    if (call.function == ir::AggregateFunction::last) worst.rows = most(worst.rows, call.offset + 1.0);
  }
  worst.rows = rows(worst.rows);

  std::vector<ir::ExprId> by;
  by.reserve(aggregate.keys.size());
  for (const ir::Assignment& key : aggregate.keys) by.push_back(key.value);
  const auto sets = static_cast<double>(std::max<std::size_t>(aggregate.sets.size(), 1));
  const double batches = aggregate.lifetime == Lifetime::batch ? 2 : 1;
  const bool ever = std::ranges::any_of(aggregate.results, [](const auto& result) { return result.call.ever; });
  const Limit occupied = aggregate.keep_empty_groups || ever ? in.inserts.ever() : present * batches;
  worst.keys = keys(least(distinct(by), most(occupied, 1)) * sets);

  Count reported = in.ticks * (aggregate.on_tick == ir::Aggregate::OnTick::nothing ? 0 : worst.keys);
  if (aggregate.report == ir::Aggregate::Report::each_row) {
    worst.delivery = rows(in.rows().delivery * sets);
    worst.out.inserts = (in.inserts * sets) + reported;
    worst.out.removes = (in.removes * sets) + reported;
  } else {
    const Count touched = running ? (in.rows() + in.deliveries) * sets : Count::unlimited();
    if (aggregate.report != ir::Aggregate::Report::nothing)
      reported = reported + least(touched, in.deliveries * worst.keys);
    worst.out.inserts = worst.out.removes = reported;
    worst.out.live = worst.keys;
  }
  worst.out.deliveries = in.deliveries + in.ticks;
  return worst;
}

WorstCase Flows::Rules::operator()(const ir::Join& join) const {
  WorstCase worst;
  std::vector<Flow> sides;
  auto input = graph[id].inputs.begin();
  for (const ir::Join::Side& side : join.sides) {
    Flow& flow =
        sides.emplace_back(side.table ? Flow{.live = flows.of(*side.table).rows} : flows.between(*input++, id));
    worst.delivery = most(worst.delivery, rows(flow.rows().step));
    if (side.table) continue;
    flow.live = side.unidirectional ? 0 : rows(flow.live + flow.inserts.step);
    worst.rows = most(worst.rows, flow.live);
  }
  // Each row that comes or goes meets every choice of rows, or of nulls, from the other sides.
  worst.out.live = 1;
  for (const Flow& moving : sides) {
    Limit partners = 1;
    for (const Flow& other : sides) partners = partners * (&other == &moving ? 1 : most(other.live, 1));
    worst.out.inserts = worst.out.inserts + (moving.inserts * partners);
    worst.out.removes = worst.out.removes + (moving.removes * partners);
    worst.out.live = worst.out.live * (moving.live + 1);
  }
  worst.out.inserts.delivery = worst.out.inserts.step;
  worst.out.removes.delivery = worst.out.removes.step;
  worst.out.deliveries = in.deliveries;
  return worst;
}

WorstCase Flows::Rules::operator()(const ir::Pace& pace) const {
  const Limit period = pace.period ? highest(graph, *pace.period) : Limit::none();
  const Limit count = pace.count ? highest(graph, *pace.count) : Limit::none();
  Flow out = in;
  out.inserts.interval = least(in.inserts.within(period), count + in.inserts.delivery);
  out.removes.interval = least(in.removes.within(period), count + in.removes.delivery);
  out.deliveries.interval = least(in.deliveries.within(period), forces_updates(graph, id) ? Limit::none() : count * 2);

  if (const auto& after = pace.after) {
    const Limit first = after->period ? highest(graph, *after->period) : Limit::none();
    const Limit first_rows = after->count ? highest(graph, *after->count) + in.inserts.delivery : Limit::none();
    for (Count* early : {&out.inserts, &out.removes, &out.deliveries})
      early->interval = early->interval + least(early->within(first), first_rows);
  }

  if (pace.period) out.ticks = Count::every(graph, *pace.period);
  if (pace.count || pace.when) out.ticks = out.ticks + in.deliveries;
  if (pace.at) out.ticks = out.ticks + Count{1, 1, 1, 1, 1};
  if (pace.when) out.ticks = out.ticks + Count{1, 1, 1, 1, Limit::none()};
  if (pace.on_close) out.ticks = out.ticks + Count::once(1);
  out.ticks.delivery = out.ticks.interval = 1;
  out.deliveries = out.deliveries + out.ticks;
  return {out};
}

WorstCase Flows::Rules::operator()(const ir::Hold& hold) const {
  const Limit waiting = in.rows().interval;
  WorstCase worst{{.deliveries = in.ticks, .live = Limit::none()}};
  if (hold.keep == ir::Hold::Keep::all) worst.rows = rows(waiting);
  if (hold.keep != ir::Hold::Keep::all || hold.repeat_idle) {
    worst.keys = keys(least(distinct(hold.keys), hold.repeat_idle ? Limit::none() : most(waiting, 1)));
  }
  const Count released = in.ticks * (worst.rows + worst.keys);
  const Count passed = hold.repeat_idle ? Count::unlimited() : in.rows() + Count::once(waiting);
  worst.out.inserts = worst.out.removes = least(released, passed);
  return worst;
}

WorstCase Flows::Rules::operator()(const ir::Throttle& throttle) const {
  WorstCase worst{.out = in, .keys = keys(distinct(throttle.keys))};
  worst.out.live = Limit::none();
  return worst;
}

WorstCase Flows::Rules::operator()(const ir::Snapshot&) const {
  const Limit held = rows(in.live + in.inserts.delivery);
  return {{.inserts = in.ticks * held, .deliveries = in.ticks * 2, .ticks = in.ticks}, held};
}

WorstCase Flows::Rules::operator()(const ir::Arrange& arrange) const {
  WorstCase worst{in};
  if (arrange.distinct || !arrange.order.empty()) worst.delivery = rows(in.rows().delivery);
  const auto range = arrange.limit ? range_of(graph, *arrange.limit) : std::nullopt;
  const Count most_rows =
      range && range->low >= 0 ? in.deliveries * highest(graph, *arrange.limit) : Count::unlimited();
  worst.out.inserts = least(in.inserts, most_rows);
  worst.out.removes = least(in.removes, most_rows);
  worst.out.live = Limit::none();
  return worst;
}

WorstCase Flows::Rules::operator()(const ir::Modify& modify) const {
  double emits = 0;
  for (const ir::Modify::Clause& clause : modify.clauses) {
    emits += static_cast<double>(
        std::ranges::count(clause.actions, ir::Modify::Action::Kind::emit, &ir::Modify::Action::kind));
  }
  const Limit found = most(flows.of(modify.window).rows, 1);
  return {{.inserts = in.inserts * found * emits, .deliveries = in.inserts + in.deliveries}};
}

}  // namespace eplc::optimizer::bounds
