#include "optimizer/estimate.h"

#include <algorithm>
#include <cmath>

#include "ir/analysis.h"
#include "ir/walk.h"
#include "optimizer/estimate_exprs.h"
#include "optimizer/estimate_operations.h"

namespace eplc::optimizer {
namespace {

using ir::NodeId;

constexpr Assumption kRowsKeptForEver{1000, 10, 100000};
constexpr Assumption kSecondsKept{60, 1, 3600};
/// The share of events that end a pattern, or of chances that a condition on output takes.
constexpr Assumption kOccurs{0.1, 0.001, 1};
constexpr Assumption kPartitions{4, 1, 100};
constexpr Assumption kItemsPushed{1, 0.1, 10};
/// Products of many joins stay finite.
constexpr double kMostPerSecond = 1e12;

/// Each second.
struct Rates {
  double inserts = 0;
  double removes = 0;
  double deliveries = 0;
  double ticks = 0;

  double rows() const { return inserts + removes; }
  Rates thinned(double share) const {
    return {inserts * share, removes * share, std::min(deliveries, (rows() * share) + ticks), ticks};
  }
};

struct Load {
  Rates out;
  /// What it does for each row that it takes, beside its expressions.
  ir::Work per_row;
  double held = 0;
  /// What it does for each row that it inserts.
  ir::Work per_result;
};

/// The expected load of one operator, given its input's.
struct LoadOf {
  const ir::Graph& graph;
  const ir::Declarations& declarations;
  ExprEstimates& exprs;
  const ir::Table<NodeId, Rates>& rates;
  const ir::Table<NodeId, double>& held;
  NodeId id;
  Rates in;

  double passing(std::optional<ir::ExprId> condition) const { return condition ? exprs.selectivity(*condition) : 1; }
  double per_second(ir::ExprId period) const { return 1000 / exprs.number(period); }

  /// How many devices have a clock of their own for it, in a context that is partitioned by their key.
  double clocks() const {
    double devices = 1;
    for (auto level = graph[id].context; level; level = graph.contexts[*level].parent) {
      for (const ir::Node& node : graph.nodes) {
        const auto* open = std::get_if<ir::Open>(&node.op);
        for (std::size_t i = 0; open != nullptr && open->context == level && i < open->values.size(); ++i)
          devices = std::max(devices, exprs.devices(open->values[i].value));
      }
    }
    return devices;
  }

  static ir::Work keyed(const char* operation, const std::vector<ir::ExprId>& keys) {
    return keys.empty() ? ir::Work(operation) : ir::Work(operation) + ir::Work("lookup");
  }

  Load operator()(const ir::Source&) const { return {{declarations.sources.at(id).rate_hz}, ir::Work("source")}; }
  Load operator()(const ir::Sink&) const { return {{}, ir::Work("sink")}; }
  Load operator()(const ir::Stream&) const { return {in}; }
  Load operator()(const ir::Project&) const { return {in}; }
  Load operator()(const ir::WarmUp&) const { return {in, ir::Work("pace")}; }
  Load operator()(const ir::SetVariables&) const { return {in, ir::Work("load")}; }
  Load operator()(const ir::Start&) const { return {}; }
  Load operator()(const ir::Open&) const { return {{}, ir::Work("lookup")}; }
  Load operator()(const ir::Close&) const { return {in, ir::Work("lookup")}; }
  Load operator()(const ir::Rank&) const { return {in, ir::Work("load")}; }
  Load operator()(const ir::Shed& shed) const { return {in, ir::Work("filter", shed.value ? 400 : 20)}; }
  Load operator()(const ir::Send&) const { return {in}; }
  Load operator()(const ir::Receive&) const { return {}; }
  Load operator()(const ir::Prior& prior) const { return {in, keyed("prior", prior.partition_by)}; }

  Load operator()(const ir::Filter& filter) const {
    const auto limits = declarations.statements.find(graph[id].statement);
    const auto declared = limits != declarations.statements.end() ? limits->second.passes : std::nullopt;
    return {in.thinned(declared ? *declared : passing(filter.keep)), ir::Work("filter")};
  }

  Load operator()(const ir::Apply& apply) const {
    const std::optional<double> stated = ir::function_of(graph, apply).op.value().selectivity;
    return {in.thinned(stated ? *stated : exprs.assume(kItemsPushed))};
  }

  /// Assumes that all rows of a device are of one group.
  Load operator()(const ir::Combine& combine) const {
    const double groups = std::min<double>(exprs.keys(combine.keys) * combine.copies, combine.devices);
    Load load{
        {std::min(in.inserts, groups * 1000 / static_cast<double>(combine.period_ms))}, ir::Work("lookup"), groups};
    for (const ir::Combine::Part& part : combine.parts)
      load.per_row += part.kind == ir::Combine::Part::Kind::exact_sum ? ir::Work("sum.double") * 3 : ir::Work("count");
    return load;
  }

  Load operator()(const ir::Pick& pick) const {
    const double rows = (pick.rows != ir::Pick::Rows::removed ? in.inserts : 0) +
                        (pick.rows != ir::Pick::Rows::inserted ? in.removes : 0);
    return {{rows, 0, std::min(in.deliveries, rows + in.ticks), in.ticks}};
  }

  Load operator()(const ir::Enter& enter) const {
    const bool to_many = !enter.keys && graph.contexts[graph[id].context.value()].overlapping;
    const double copies = to_many ? exprs.assume(kPartitions) : 1;
    return {{in.inserts * copies, in.removes * copies, in.deliveries * copies},
            ir::Work(enter.keys ? "lookup" : "visit", copies)};
  }

  /// The rows that one retention keeps for each of `groups`.
  double kept(const ir::Retention& retention, double groups) const {
    const auto limited = [&](std::optional<ir::ExprId> size, std::optional<ir::ExprId> period) {
      return std::min(size ? exprs.number(*size) * groups : INFINITY,
                      period ? in.inserts / per_second(*period) : INFINITY);
    };
    return std::visit(ir::Overloaded{[&](const ir::KeepLast& keep) { return limited(keep.size, {}); },
                                     [&](const ir::KeepRecent& keep) { return limited({}, keep.period); },
                                     [&](const ir::KeepUntil&) { return in.inserts * exprs.assume(kSecondsKept); },
                                     [&](const ir::KeepUntilQuiet&) { return in.inserts * exprs.assume(kSecondsKept); },
                                     [&](const ir::KeepWhile&) { return in.inserts * exprs.assume(kSecondsKept); },
                                     [&](const ir::KeepFirst& keep) { return limited(keep.size, keep.period); },
                                     [&](const ir::KeepUnique& keep) { return exprs.keys(keep.keys) * groups; },
                                     [&](const ir::KeepBest& keep) { return limited(keep.size, {}); },
                                     [&](const ir::KeepBatch& keep) { return limited(keep.size, keep.period); }},
                      retention);
  }

  Load operator()(const ir::Window& window) const {
    const double groups = exprs.keys(window.group_by) * clocks();
    const char* pooled = window.pass_through ? "batch_clock" : "window";
    const char* ring = ir::has_timers(window) ? "time_window" : "length_window";
    const bool in_ring = !window.pass_through && ir::fits_ring(graph[id]);
    Load load{{in.inserts, in.inserts, in.deliveries}, keyed(in_ring ? ring : pooled, window.group_by), INFINITY};
    for (const ir::Retention& retention : window.retention) {
      load.held = std::min(load.held, kept(retention, groups));
      const auto* batch = std::get_if<ir::KeepBatch>(&retention);
      if (batch == nullptr) continue;
      const double by_clock = batch->period ? std::min(per_second(*batch->period) * groups, 2 * in.inserts) : 0;
      load.out.deliveries = std::max(by_clock, batch->size ? in.inserts / exprs.number(*batch->size) : 0);
    }
    if (window.retention.empty()) load.held = exprs.assume(kRowsKeptForEver);
    if (ir::has_timers(window) && load.out.deliveries == in.deliveries) load.out.deliveries += in.inserts;
    if (window.pass_through) load.held = 0;
    return load;
  }

  Load operator()(const ir::Aggregate& aggregate) const {
    std::vector<ir::ExprId> keys;
    keys.reserve(aggregate.keys.size());
    for (const ir::Assignment& key : aggregate.keys) keys.push_back(key.value);
    const auto sets = static_cast<double>(std::max<std::size_t>(aggregate.sets.size(), 1));
    Load load{in, keyed("aggregate", keys), exprs.keys(keys) * sets};
    for (const ir::Aggregate::Result& result : aggregate.results) {
      load.per_row += accumulate_work(graph, result.call, in.removes > 0);
      load.per_result += result_work(graph, result.call);
    }
    load.per_row = load.per_row * sets;
    if (aggregate.report != ir::Aggregate::Report::each_row) {
      const double touched =
          std::min(std::max(in.rows(), in.deliveries) * sets, (in.deliveries - in.ticks) * load.held);
      load.out.inserts = load.out.removes = aggregate.report == ir::Aggregate::Report::nothing ? 0 : touched;
    }
    if (aggregate.on_tick != ir::Aggregate::OnTick::nothing) load.out.inserts += in.ticks * load.held;
    return load;
  }

  Load operator()(const ir::Join& join) const {
    double partners = passing(join.where);
    Load load{in, ir::Work("join")};
    auto input = graph[id].inputs.begin();
    for (const ir::Join::Side& side : join.sides) {
      const double rows = side.table ? held[*side.table] : std::max(rows_before(*input++), 1.0);
      partners *= rows * passing(side.on);
      load.held = std::max(load.held, rows);
    }
    const double each =
        partners / std::max(load.held, 1.0) * (join.sides.size() > graph[id].inputs.size() ? load.held : 1);
    load.out = {in.inserts * each, in.removes * each, std::min(in.deliveries, in.rows() * each)};
    return load;
  }

  /// Those of the nearest window on the way to `node`.
  double rows_before(NodeId node) const {
    while (held[node] == 0 && !graph[node].inputs.empty() && graph[node].inputs.front() < node)
      node = graph[node].inputs.front();
    return held[node];
  }

  Load operator()(const ir::Match& match) const {
    // The chance that a row ends a match by the likeliest way to each state.
    std::vector<double> reached(match.states.size());
    for (const std::uint32_t start : match.starts) reached[start] = 1;
    double ending = 0;
    for (std::uint32_t at = 0; at < match.states.size(); ++at) {
      const ir::MatchState& state = match.states[at];
      const double taken = reached[at] * passing(match.variables[state.variable].define);
      for (const std::uint32_t next : state.next) reached[next] = std::max(reached[next], taken);
      if (state.final) ending = std::max(ending, taken);
    }
    const auto states = static_cast<double>(match.states.size());
    const bool branches = std::ranges::any_of(
        match.states, [](const ir::MatchState& state) { return state.next.size() > (state.final ? 0U : 1U); });
    return {{in.inserts * ending, 0, in.inserts * ending},
            keyed("match", match.partition_by) + ir::Work("match_state", branches || match.interval ? states : 0),
            states * exprs.keys(match.partition_by)};
  }

  Load operator()(const ir::Pattern& pattern) const {
    double occasions = in.inserts;
    for (const ir::Term& term : pattern.terms) {
      const auto* timer = std::get_if<ir::term::Interval>(&term.kind);
      if (timer != nullptr && graph[id].inputs.empty()) occasions += per_second(timer->period);
    }
    const double matches = graph[id].inputs.empty() ? occasions : occasions * exprs.assume(kOccurs);
    return {{matches}, ir::Work("pattern"), static_cast<double>(pattern.terms.size())};
  }

  Load operator()(const ir::Pace& pace) const {
    Rates out = in;
    if (pace.period) out.ticks += per_second(*pace.period) * clocks();
    if (pace.count) out.ticks += in.inserts / exprs.number(*pace.count);
    if (pace.at || pace.on_close) out.ticks += clocks() / exprs.assume(kSecondsKept);
    if (pace.when) out.ticks += in.deliveries * exprs.assume(kOccurs);
    out.deliveries += out.ticks;
    return {out, ir::Work("pace")};
  }

  Rates at_most(double rows, double deliveries) const {
    return {std::min(in.inserts, rows), std::min(in.removes, rows), deliveries};
  }

  Load operator()(const ir::Hold& hold) const {
    const double keys = exprs.keys(hold.keys);
    return {at_most(hold.keep == ir::Hold::Keep::all ? INFINITY : in.ticks * keys, in.ticks), keyed("hold", hold.keys),
            keys};
  }

  Load operator()(const ir::Throttle& throttle) const {
    const double keys = exprs.keys(throttle.keys);
    const double rows = throttle.period  ? keys * per_second(*throttle.period)
                        : throttle.count ? in.inserts / exprs.number(*throttle.count)
                                         : in.ticks;
    return {at_most(rows, std::min(rows, in.deliveries)), keyed("pace", throttle.keys), keys};
  }

  Load operator()(const ir::Snapshot&) const {
    const double rows = std::max(rows_before(graph[id].inputs.front()), 1.0);
    return {{in.ticks * rows, 0, in.ticks, in.ticks}, ir::Work("window"), rows};
  }

  Load operator()(const ir::Arrange& arrange) const {
    Load load{at_most(arrange.limit ? in.deliveries * exprs.number(*arrange.limit) : INFINITY, in.deliveries),
              ir::Work("window")};
    load.out.ticks = in.ticks;
    return load;
  }

  Load operator()(const ir::Modify& modify) const {
    const double found = std::max(held[modify.window] * passing(modify.where), 1.0);
    return {{in.inserts * found, 0, in.deliveries}, ir::Work("lookup", found + 1)};
  }
};

class Estimator {
 public:
  Estimator(const ir::Graph& graph, const ir::Declarations& declarations, const ir::Measurements& measurements,
            ir::Outlook outlook)
      : graph_(graph),
        declarations_(declarations),
        measurements_(measurements),
        outlook_(outlook),
        shapes_(ir::shapes_of(graph)),
        rates_(graph.nodes.size()),
        held_(graph.nodes.size()),
        estimates_(graph.nodes.size()),
        exprs_(graph, declarations, outlook, held_) {}

  /// A second pass takes in the rows that later statements insert into earlier streams and windows.
  ir::Table<NodeId, ir::Estimate> run() {
    for (int pass = 0; pass < 2; ++pass) {
      for (const NodeId id : graph_.nodes.ids()) update(id);
    }
    return std::move(estimates_);
  }

 private:
  Rates into(NodeId id) const {
    Rates sum;
    const auto add = [&](const Rates& more) {
      sum = {sum.inserts + more.inserts, sum.removes + more.removes, sum.deliveries + more.deliveries,
             sum.ticks + more.ticks};
    };
    for (const NodeId input : graph_[id].inputs) add(rates_[input]);
    if (!std::holds_alternative<ir::Window>(graph_[id].op)) return sum;
    for (const ir::Node& node : graph_.nodes) {
      const auto* modify = std::get_if<ir::Modify>(&node.op);
      if (modify != nullptr && modify->window == id) add(rates_[node.inputs.front()]);
    }
    return sum;
  }

  const ir::Measured* measured(NodeId id) const {
    const auto found = measurements_.find(id);
    return found != measurements_.end() ? &found->second.at(ir::index(outlook_)) : nullptr;
  }

  Load load_of(NodeId id, const Rates& in) {
    Load load = std::visit(LoadOf{graph_, declarations_, exprs_, rates_, held_, id, in}, graph_[id].op);
    Rates& out = load.out;
    if (const ir::Measured* seen = measured(id)) {
      // A period is exact, where a count of its rows depends on where the sample ends.
      const auto take = [&](double& rate, double counted) {
        if (std::abs(rate - counted) > 1.5 * seen->resolution) rate = counted;
      };
      take(out.inserts, seen->inserts);
      take(out.removes, seen->removes);
      take(out.deliveries, seen->deliveries + out.ticks);
    }
    for (double* figure : {&out.inserts, &out.removes, &out.deliveries, &load.held})
      *figure = std::clamp(*figure, 0.0, kMostPerSecond);
    if (!shapes_[id].removes) out.removes = 0;
    if (shapes_[id].single) out.deliveries = out.inserts;
    return load;
  }

  /// A clock sets its pace, or it keeps that of its input. A sensor counts as a clock.
  bool is_regular(NodeId id, const Rates& in) const {
    const ir::Node& node = graph_[id];
    if (ir::is_one_of<ir::Source, ir::Hold, ir::Snapshot, ir::Combine>(node.op)) return true;
    if (node.inputs.size() != 1) return false;
    const double deliveries = rates_[id].deliveries;
    if (std::holds_alternative<ir::Window>(node.op) && ir::has_timers(node.op) && deliveries < in.deliveries)
      return true;
    return estimates_[node.inputs.front()].regular && std::abs(deliveries - in.deliveries) <= 0.1 * in.deliveries;
  }

  void update(NodeId id) {
    const ir::Node& node = graph_[id];
    const Rates in = into(id);
    const auto [out, per_row, held, per_result] = load_of(id, in);
    rates_[id] = out;
    held_[id] = held;

    const bool fed_assumed = std::ranges::any_of(node.inputs, [&](NodeId input) { return estimates_[input].assumed; });
    const double handled = node.inputs.empty() ? out.inserts : in.rows();
    const ir::Measured* seen = measured(id);
    const ir::RowBytes assumed_bytes = exprs_.coded_bytes(node.output);
    estimates_[id] = {.inserts = out.inserts,
                      .removes = out.removes,
                      .deliveries = out.deliveries,
                      .regular = is_regular(id, in),
                      .row_values = static_cast<double>(node.output.size()),
                      .row_bytes = seen != nullptr ? seen->row_bytes.value_or(assumed_bytes) : assumed_bytes,
                      .events = std::holds_alternative<ir::Source>(node.op) ? out.inserts : 0,
                      .work = ((per_row + exprs_.work(ir::exprs_of(node.op))) * handled) + (per_result * out.inserts),
                      .state_bytes = held * (16.0 * static_cast<double>(node.output.size() + 2)),
                      .assumed = (exprs_.take_assumed() || fed_assumed) && seen == nullptr,
                      .measured = seen != nullptr};
  }

  const ir::Graph& graph_;
  const ir::Declarations& declarations_;
  const ir::Measurements& measurements_;
  ir::Outlook outlook_;
  ir::Table<NodeId, ir::Shape> shapes_;
  ir::Table<NodeId, Rates> rates_;
  ir::Table<NodeId, double> held_;
  ir::Table<NodeId, ir::Estimate> estimates_;
  ExprEstimates exprs_;
};

}  // namespace

ir::Estimates estimate(const ir::Graph& graph, const ir::Declarations& declarations,
                       const ir::Measurements& measurements) {
  const auto under = [&](ir::Outlook outlook) { return Estimator(graph, declarations, measurements, outlook).run(); };
  return {under(ir::Outlook::mean), under(ir::Outlook::low), under(ir::Outlook::high)};
}

}  // namespace eplc::optimizer
