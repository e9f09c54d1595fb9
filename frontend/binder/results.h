#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "frontend/binder/expressions.h"

// What a select makes of the rows that it reads: its items, groups, `having`, `output`, order and limit.
namespace eplc::frontend {

/// How Esper tells selects apart. It decides what each form of `output` means.
enum class Form : std::uint8_t { plain, row_for_all, row_per_group, row_per_event, grouped_row_per_event };

/// The rows that reach a select's aggregates.
struct Feed {
  /// Its rows are what `*` stands for.
  Scope scope;
  /// One for each window, where all of its rows come from windows.
  std::vector<ColumnId> serials;
  bool has_batches = false;
  /// Aggregates start afresh for each delivery.
  bool per_trigger = false;
  /// It ticks at each slide of a SQL window.
  bool slides = false;
  /// Adds its nodes, for a select of that form.
  std::function<NodeId(Form)> emit;
};

// results.cpp
void bind_results(Binder& b, const ast::Select& select, const Feed& feed);

// items.cpp
/// The row that a select list makes. `*` stands for `rows`.
Value bind_items(Binder& b, const Scope& scope, const std::vector<Row>& rows, const std::vector<ast::SelectItem>& items,
                 bool needs_distinct_names = true);

// groups.cpp
struct Groups {
  std::vector<ExprId> keys;
  /// As in `ir::Aggregate`: empty for a plain `group by`.
  std::vector<std::vector<std::uint32_t>> sets;
};
Groups bind_groups(Binder& b, const Scope& scope, const ast::Grouping& grouping);

// output.cpp
/// The operators that an `output` clause, or a slide, needs.
struct OutputPlan {
  std::optional<ir::WarmUp> warm_up_first;
  std::optional<ir::Pace> pace;
  /// The rows are those that a `Snapshot` holds; or, with `at_ticks`, the groups that the aggregate reports.
  bool snapshot = false;
  bool at_ticks = false;
  ir::Aggregate::OnTick on_tick = ir::Aggregate::OnTick::nothing;
  /// Before `having`, so that it and the items are evaluated when output is due; or after them. The caller gives these
  /// the group's keys.
  std::optional<ir::Hold> hold_groups;
  std::optional<ir::Hold> hold_rows;
  std::optional<ir::Pace> late_pace;
  std::optional<ir::Throttle> throttle;
  std::optional<ir::WarmUp> warm_up_last;
};
OutputPlan plan_output(Binder& b, const std::optional<ast::Output>& output, Form form, bool slides);

}  // namespace eplc::frontend
