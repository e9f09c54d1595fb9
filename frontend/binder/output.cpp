// The `output` clause, and the slide of a SQL window.
#include <array>

#include "frontend/binder/results.h"
#include "frontend/binder/statements.h"

namespace eplc::frontend {
namespace {

using OnTick = ir::Aggregate::OnTick;
using Keep = ir::Hold::Keep;
using Which = ast::Output::Rows;

bool is_row_per_group(Form form) { return form == Form::row_for_all || form == Form::row_per_group; }
bool is_grouped(Form form) { return form == Form::row_per_group || form == Form::grouped_row_per_event; }

constexpr std::array kCounters{"count_insert", "count_remove", "count_insert_total", "count_remove_total",
                               "last_output_timestamp"};

ir::Pace::When bind_when(Binder& b, const ast::Expr& condition, const std::vector<ast::Assignment>& then) {
  Scope scope;
  std::vector<ColumnId> counters;
  for (const char* name : kCounters) {
    counters.push_back(b.column(name, ir::kLong));
    scope.rows.push_back({name, plain(b, b.ref(counters.back()))});
  }
  return {bind_as(b, scope, condition, ir::kBoolean, "'output when'"), bind_variable_assignments(b, scope, then),
          counters};
}

ir::Pace bind_pace(Binder& b, const ast::Output& output) {
  ir::Pace pace{.on_close = output.when_terminated};
  if (output.every_period)
    pace.period = zero_if_null(b, bind_duration(b, {}, *output.every_period, "the output period"));
  if (output.every_count) pace.count = zero_if_null(b, bind_count(b, {}, *output.every_count, "the number of events"));
  if (output.at) pace.at = bind_crontab(b, *output.at);
  if (output.when) pace.when = bind_when(b, *output.when, output.then);
  if (pace.on_close && !b.context)
    refuse(output.where, "'when terminated' needs a context", "begin the statement with 'context Name'");
  return pace;
}

std::optional<ir::WarmUp> bind_warm_up(Binder& b, const ast::Output& output) {
  if (output.after_period) return ir::WarmUp{.period = bind_period(b, {}, *output.after_period)};
  if (output.after_count)
    return ir::WarmUp{.count = bind_as(b, {}, *output.after_count, ir::kLong, "the number of events")};
  return std::nullopt;
}

/// With groups, each has a period or count of its own. Without, a clock starts at the first row that is output.
void plan_first(OutputPlan& plan, Form form) {
  plan.throttle.emplace();
  plan.pace->holds_rows = false;
  if (!is_grouped(form)) {
    if (plan.pace->period || plan.pace->at) plan.late_pace = std::exchange(plan.pace, {});
  } else if (plan.pace->period || plan.pace->count) {
    plan.throttle = {.period = plan.pace->period, .count = plan.pace->count};
    plan.pace.reset();
  }
}

void plan_snapshot(OutputPlan& plan, Form form) {
  plan.at_ticks = is_row_per_group(form);
  plan.snapshot = !plan.at_ticks;
  if (plan.at_ticks) plan.on_tick = OnTick::all_groups;
}

void plan_held(OutputPlan& plan, Which rows, Form form) {
  if (form == Form::row_for_all) plan.on_tick = OnTick::idle_groups;
  const bool repeat_idle = rows == Which::all && is_grouped(form);
  if (repeat_idle || (rows == Which::last && is_row_per_group(form))) {
    plan.hold_groups = {.keep = is_row_per_group(form) ? Keep::change : Keep::all, .repeat_idle = repeat_idle};
  } else {
    plan.hold_rows = {.keep = rows == Which::last ? Keep::last : Keep::all};
  }
}

OutputPlan plan_slide(const std::optional<ast::Output>& output, Form form) {
  const bool is_snapshot = output && output->rows == Which::snapshot;
  if (output && (!is_snapshot || output->is_paced() || output->after_period || output->after_count)) {
    refuse(output->where, "a slide already says when output is due",
           "drop this clause, or write just 'output snapshot'");
  }
  OutputPlan plan;
  if (is_snapshot) {
    plan_snapshot(plan, form);
  } else if (is_row_per_group(form)) {
    plan = {.at_ticks = true, .on_tick = OnTick::fed_groups};
  } else {
    plan.hold_rows.emplace();
  }
  return plan;
}

}  // namespace

OutputPlan plan_output(Binder& b, const std::optional<ast::Output>& output, Form form, bool slides) {
  if (slides) return plan_slide(output, form);
  OutputPlan plan;
  if (!output) return plan;
  const std::optional<ir::WarmUp> warm_up = bind_warm_up(b, *output);
  if (!output->is_paced()) {
    if (!warm_up || output->rows != Which::plain) {
      refuse(output->where, "this does not say when output is due",
             "add 'every 10 sec', 'every 5 events', 'at (...)' or 'when ...'");
    }
    return {.warm_up_last = warm_up};
  }
  plan.pace = bind_pace(b, *output);
  // Only here does Esper drop the early rows; otherwise they come out at the first tick.
  const bool drops_early_rows = output->rows == Which::first || (form == Form::plain && output->rows == Which::plain);
  (drops_early_rows ? plan.warm_up_first : plan.pace->after) = warm_up;
  if (output->rows == Which::first) {
    plan_first(plan, form);
  } else if (output->rows == Which::snapshot) {
    plan_snapshot(plan, form);
  } else {
    plan_held(plan, output->rows, form);
  }
  return plan;
}

// Nothing was output before, so the counters are those of the partition's whole life.
std::optional<ExprId> emit_last_output(Binder& b, const std::optional<ast::Output>& output, NodeId paced) {
  if (!output || (!output->last_when && output->last_then.empty())) return std::nullopt;
  if (output->every_period || output->every_count || output->at || output->when || output->after_period ||
      output->after_count || output->rows == Which::first) {
    unsupported(output->where, "'when terminated and ...' or its 'then set' beside 'first' or another time of output",
                "write a statement for each");
  }
  const ir::Aggregate counts{
      .results = {{b.column("came", ir::kLong), {.ever = true}}, {b.column("held", ir::kLong), {}}},
      .report = ir::Aggregate::Report::nothing,
      .on_tick = OnTick::all_groups};
  const ExprId came = b.ref(counts.results[0].column);
  const ExprId left = b.apply(Function::subtract, {came, b.ref(counts.results[1].column)});
  Scope scope;
  for (const ExprId value : {came, left, came, left, b.null(ir::kLong)})
    scope.rows.push_back({kCounters.at(scope.rows.size()), plain(b, value)});

  // The condition is tested before the assignments, and read after them.
  const ir::VariableId due =
      b.graph.variables.add({"output_due", ir::kBoolean, b.boolean(false), b.context, b.statement()});
  VariableAssignments assignments = bind_variable_assignments(b, scope, output->last_then);
  assignments.emplace(assignments.begin(), due,
                      bind_condition(b, scope, output->last_when, "'output when'").value_or(b.boolean(true)));
  b.node(ir::SetVariables{std::move(assignments)}, {b.then(b.producing(counts, {paced}), ir::Pick{})}, {});
  return b.add(ir::VariableRef{due}, ir::kBoolean);
}

}  // namespace eplc::frontend
