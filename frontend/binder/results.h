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
  /// The order in which its window holds them, if that is not how they came.
  std::vector<ir::SortKey> held_order;
  bool has_batches = false;
  /// Rows leave it too.
  bool removes = false;
  /// Aggregates start afresh for each delivery.
  bool per_trigger = false;
  /// It ticks at each slide of a SQL window.
  bool slides = false;
  /// Adds its nodes, for a select of that form.
  std::function<NodeId(Form)> emit;
};

// results.cpp
void bind_results(Binder& b, const ast::Select& select, const Feed& feed);

// into_table.cpp
/// In an `into table`, `sorted()` and `maxbyever()` take their keys from the column's declaration.
ast::Select with_declared_keys(Binder& b, ast::Select select);
/// Binds an `into table` whose aggregates can be kept in the table's rows. Returns false if they cannot.
bool accumulate_in_table(Binder& b, const ast::Select& select, const Feed& feed);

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
/// Adds what `when terminated and ... then set ...` does at the tick of `paced`. Returns whether output is due then.
std::optional<ExprId> emit_last_output(Binder& b, const std::optional<ast::Output>& output, NodeId paced);

}  // namespace eplc::frontend
