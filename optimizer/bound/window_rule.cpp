#include <algorithm>

#include "optimizer/bound/rules.h"

namespace eplc::optimizer::bounds {
namespace {

/// What `Modify` operators do to a window.
struct Changes {
  /// The input rows that may add a row, and those that may replace or erase every row.
  Count adding;
  Count updating;
  Count erasing;
};

Changes changes_to(ir::NodeId window, const ir::Graph& graph, Flows& flows) {
  using Kind = ir::Modify::Action::Kind;
  Changes changes;
  for (const ir::NodeId id : graph.nodes.ids()) {
    const auto* modify = std::get_if<ir::Modify>(&graph[id].op);
    if (modify == nullptr || modify->window != window) continue;
    for (const ir::Modify::Clause& clause : modify->clauses) {
      for (const ir::Modify::Action& action : clause.actions) {
        if (action.kind == Kind::emit) continue;
        const Count triggers = flows.between(graph[id].inputs.front(), window).inserts;
        Count& count = action.kind == Kind::insert   ? changes.adding
                       : action.kind == Kind::update ? changes.updating
                                                     : changes.erasing;
        count = count + triggers;
      }
    }
  }
  return changes;
}

/// The rows that one retention keeps, over all groups; of a batch window, those of one batch.
struct Kept {
  const ir::Graph& graph;
  Values& values;
  ir::NodeId id;
  const Count& arriving;
  Limit groups;

  Limit sized(std::optional<ir::ExprId> size) const { return size ? highest(graph, *size) * groups : Limit::none(); }
  /// The rows' own time may run at any speed, so only the clock turns a rate into a number.
  Limit timed(std::optional<ir::ExprId> period, std::optional<ir::ExprId> timestamp = {}) const {
    return period && !timestamp ? arriving.within(highest(graph, *period)) : Limit::none();
  }

  Limit operator()(const ir::KeepLast& keep) const { return sized(keep.size); }
  Limit operator()(const ir::KeepRecent& keep) const { return timed(keep.period, keep.timestamp); }
  Limit operator()(const ir::KeepWhile&) const { return Limit::none(); }
  Limit operator()(const ir::KeepUntil&) const { return Limit::none(); }
  Limit operator()(const ir::KeepUntilQuiet&) const { return Limit::none(); }
  Limit operator()(const ir::KeepUnique& keep) const { return values.keys(keep.keys, id) * groups; }
  Limit operator()(const ir::KeepBest& keep) const { return sized(keep.size); }
  Limit operator()(const ir::KeepFirst& keep) const {
    // Each group's period begins with its own first row.
    return least(sized(keep.size), timed(keep.period) * groups);
  }
  Limit operator()(const ir::KeepBatch& keep) const {
    return least(sized(keep.size), timed(keep.period, keep.timestamp));
  }
};

template <class... Kinds>
bool all_are(const ir::Window& window) {
  return std::ranges::all_of(window.retention,
                             [](const ir::Retention& keep) { return (std::holds_alternative<Kinds>(keep) || ...); });
}

const ir::KeepBatch* batch_of(const ir::Window& window) {
  for (const ir::Retention& keep : window.retention) {
    if (const auto* batch = std::get_if<ir::KeepBatch>(&keep)) return batch;
  }
  return nullptr;
}

/// The deliveries that a window's timers make.
Count firings(const ir::Graph& graph, const ir::Window& window, const Flow& out, const Limit& groups) {
  if (all_are<ir::KeepLast, ir::KeepUnique, ir::KeepBest, ir::KeepFirst, ir::KeepWhile>(window)) return {};
  const ir::KeepBatch* batch = batch_of(window);
  if (batch == nullptr || window.retention.size() > 1) {
    return least(out.rows(), Count{1, 1, Limit::none(), 1, 1000} * groups);
  }
  return batch->period && !batch->timestamp ? Count::every(graph, *batch->period) * groups : Count{};
}

}  // namespace

WorstCase Flows::Rules::operator()(const ir::Window& window) const {
  const Changes changes = changes_to(id, graph, flows);
  const Count arriving = in.inserts + changes.adding;
  // An update can renew a row, however old it is.
  const Count aging = changes.updating.step.value() > 0 ? Count::unlimited() : arriving;
  const Kept kept{graph, flows.values(), id, aging, keys(distinct(window.group_by))};

  Limit held = window.retain_union ? 0 : Limit::none();
  for (const ir::Retention& keep : window.retention) {
    held = window.retain_union ? held + std::visit(kept, keep) : least(held, std::visit(kept, keep));
  }
  held = least(held, arriving.ever());
  const ir::KeepBatch* batch = batch_of(window);
  const bool batches = std::ranges::any_of(window.retention, ir::holds_batches);
  WorstCase worst{.rows = rows(batches ? held * 2 : held), .keys = kept.groups};
  held = least(held, worst.rows);
  if (all_are<ir::KeepRecent, ir::KeepUntil, ir::KeepUntilQuiet>(window)) {
    worst.keys = least(worst.keys, worst.rows + arriving.delivery);
  }
  // The rows that a delivery pushes out stay until it ends.
  if (const Limit together = rows(in.inserts.delivery); together.value() > 1) worst.rows = worst.rows + together;

  Flow& out = worst.out;
  const bool one_for_one = window.retention.size() == 1 && all_are<ir::KeepLast, ir::KeepUnique, ir::KeepBest>(window);
  out.inserts = arriving + (changes.updating * held) + Count::once(batches ? held : 0);
  out.removes = out.inserts + (changes.erasing * held) + Count::once(one_for_one ? 0 : held);
  out.live = held;
  const bool clock_only = batch != nullptr && !batch->size && !batch->timestamp;
  out.deliveries = firings(graph, window, out, worst.keys) + changes.adding + changes.updating + changes.erasing;
  if (!clock_only) out.deliveries = out.deliveries + in.inserts;
  if (window.pass_through) worst.rows = 0;
  return worst;
}

}  // namespace eplc::optimizer::bounds
