#include "frontend/binder/results.h"

#include <algorithm>

#include "frontend/binder/operator_calls.h"
#include "frontend/binder/statements.h"
#include "ir/analysis.h"

namespace eplc::frontend {
namespace {

bool comes_from_table(const ir::Graph& graph, NodeId id) {
  while (graph[id].inputs.size() == 1 && !std::holds_alternative<ir::Stream>(graph[id].op))
    id = graph[id].inputs.front();
  return ir::is_table(graph[id]);
}

template <class T>
std::vector<T> operator+(std::vector<T> first, const std::vector<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::optional<ColumnId> first_outside(const ir::ColumnSet& columns, const ir::ColumnSet& allowed) {
  const auto found = std::ranges::find_if(columns, [&](ColumnId column) { return !allowed.contains(column); });
  return found == columns.end() ? std::nullopt : std::optional(*found);
}

class ResultBinder {
 public:
  ResultBinder(Binder& b, const ast::Select& select, const Feed& feed)
      : b_(b),
        select_(select),
        feed_(feed),
        aggregation_(b, feed, select.group_by),
        calls_(b, select, feed, aggregation_),
        scope_(feed.scope.claimed_by([this](const ast::Expr& e, const Scope& at) { return calls_.claim(e, at); })) {
    row_ = bind_items(b, scope_, feed.scope.rows, select.items, !select.insert || select.insert->columns.empty());
    if (const auto having = bind_condition(b, scope_, select.having, "'having'")) having_.push_back(*having);
    bind_order();
    bind_keys(b, {{{"", row_, ""}}}, select.delivery_keys);
    if (select.limit) arrange_.limit = bind_as(b, {}, *select.limit, ir::kLong, "'limit'");
    if (select.offset) arrange_.offset = bind_as(b, {}, *select.offset, ir::kLong, "'offset'");
  }

  void emit() {
    const Form form = choose_form();
    OutputPlan plan = plan_output(b_, select_.output, form, feed_.slides);
    if (plan.snapshot && feed_.serials.empty()) {
      b_.diagnostics.warning(select_.output->where, "without a window, a snapshot of rows is always empty",
                             "add a window, such as #lastevent");
    }
    if (plan.snapshot) arrange_.order = arrange_.order + feed_.held_order;
    NodeId node = feed_.emit(form);
    if (plan.pace) plan.pace->starts_at_once = comes_from_table(b_.graph, node);
    node = then(then(node, plan.warm_up_first), plan.pace);
    const std::optional<ExprId> is_due = emit_last_output(b_, select_.output, node);
    node = aggregation_.emit(node, form, plan, shown() + order_keys() + aggregation_.written_keys());
    if (plan.hold_groups) plan.hold_groups->keys = resolved(aggregation_.group_identity());
    if (plan.hold_groups && form == Form::grouped_row_per_event)
      plan.hold_groups->refresh = aggregation_.current_results();
    // Esper has two ways to compute `output all`, and `order by` chooses between them.
    if (plan.hold_groups && form == Form::grouped_row_per_event)
      plan.hold_groups->repeat_on_removal = arrange_.order.empty();
    node = then(node, plan.hold_groups);
    const bool tests_items = calls_.any_is_read_by(having_);
    if (tests_items) node = calls_.emit(node);
    for (const ExprId having : resolved(having_)) node = b_.filter(node, having);
    if (!tests_items) node = calls_.emit(node);
    node = project(node, plan);
    if (plan.throttle) node = then(then(pick_for_throttle(node, form), plan.late_pace), plan.throttle);
    node = b_.filter(then(then(node, plan.hold_rows), plan.warm_up_last), is_due);
    if (arrange_.distinct || !arrange_.order.empty() || arrange_.limit) node = b_.then(node, arrange_);
    deliver(node);
  }

 private:
  /// Outside aggregates, the name of a selected column stands for it.
  void bind_order() {
    const Scope scope = scope_.claimed_by([&](const ast::Expr& e, const Scope& at) -> std::optional<Value> {
      const auto* identifier = e.as<ast::expr::Identifier>();
      const Value* selected = identifier ? row_.find(identifier->name) : nullptr;
      return selected ? *selected : calls_.claim(e, at);
    });
    b_.for_each_reporting(select_.order_by, [&](const ast::OrderKey& key) {
      if (key.value.as<ast::expr::Literal>())
        b_.diagnostics.warning(key.value.where, "a constant orders nothing", "name the column");
      check_sort_keys(arrange_.order.size() + 1, key.value.where);
      arrange_.order.push_back({bind_ordered(b_, scope, key.value, "a sort key"), key.descending});
    });
  }

  std::vector<ExprId> shown() const { return exprs_of(row_) + having_ + calls_.exprs(); }

  std::vector<ExprId> order_keys() const {
    std::vector<ExprId> keys;
    keys.reserve(arrange_.order.size());
    for (const ir::SortKey& key : arrange_.order) keys.push_back(key.value);
    return keys;
  }

  std::vector<ExprId> resolved(std::vector<ExprId> exprs) const {
    for (ExprId& e : exprs) e = aggregation_.resolve(e);
    return exprs;
  }

  /// Esper's rule: one row for each group, unless a field is read that is no key and is outside every aggregate.
  Form choose_form() {
    const bool grouped = aggregation_.has_groups();
    if (!grouped && !aggregation_.has_aggregates()) return Form::plain;
    const ir::ColumnSet keys = aggregation_.fields_read(aggregation_.written_keys());
    const ir::ColumnSet shown = aggregation_.fields_read(this->shown());
    if (grouped && aggregation_.has_aggregates()) check_having(keys);
    std::optional<ColumnId> stray = first_outside(shown, keys);
    if (grouped && !stray)
      stray = first_outside(aggregation_.fields_read(order_keys()), aggregation_.has_sets() ? keys : shown);
    const bool summarises = (feed_.slides && aggregation_.has_aggregates()) || select_.into_table;
    if (!stray || summarises) return grouped ? Form::row_per_group : Form::row_for_all;
    report_stray(*stray, keys.contains(*stray));
    return grouped ? Form::grouped_row_per_event : Form::row_per_event;
  }

  void check_having(const ir::ColumnSet& keys) const {
    const auto stray = first_outside(aggregation_.fields_read(having_), keys);
    if (!stray) return;
    refuse(select_.having->where,
           fmt::format("'{}' in 'having' is neither aggregated nor a key of the group", b_.graph[*stray].name),
           "test it in 'where'");
  }

  /// Without groups, batches or an output clause, a row for each event is what one expects.
  void report_stray(ColumnId column, bool is_key) const {
    const std::string& name = b_.graph[column].name;
    const auto member = std::ranges::find_if(
        row_.members, [&](const Member& m) { return aggregation_.fields_read(exprs_of(m.value)).contains(column); });
    const ir::Span where = member == row_.members.end() ? select_.where : member->where;
    const std::string hint = is_key ? "select it too" : fmt::format("add it to 'group by', or write last({})", name);
    const std::string_view fault =
        is_key ? "is in 'order by' but not selected" : "is neither aggregated nor a key of the group";
    if (aggregation_.has_sets())
      refuse(where, fmt::format("'{}' {}, which grouping sets do not allow", name, fault), hint);
    if (!aggregation_.has_aggregates() || (!aggregation_.has_groups() && !feed_.has_batches && !select_.output)) return;
    b_.diagnostics.warning(
        where, fmt::format("'{}' {}, so this gives one row per event, not one per group", name, fault), hint);
  }

  template <class Op>
  NodeId then(NodeId node, const std::optional<Op>& op) {
    return op ? b_.then(node, *op) : node;
  }

  /// Computes the items, and the keys that the operators after them need.
  NodeId project(NodeId input, OutputPlan& plan) {
    Assignments columns;
    row_ = copy_row(b_, map(b_, row_, [&](ExprId part) { return aggregation_.resolve(part); }), columns);
    const auto column_for = [&](ExprId e) {
      e = aggregation_.resolve(e);
      const auto known = std::ranges::find(columns, e, &ir::Assignment::value);
      return known != columns.end() ? b_.ref(known->column) : copy(b_, plain(b_, e), "key", columns).id;
    };
    const bool holds_by_key = plan.hold_rows && plan.hold_rows->keep != ir::Hold::Keep::all;
    if (holds_by_key || plan.throttle || select_.into_table) {
      for (const ExprId key : aggregation_.group_identity()) keys_.push_back(column_for(key));
    }
    if (plan.hold_rows) plan.hold_rows->keys = keys_;
    if (plan.throttle) plan.throttle->keys = keys_;
    for (ir::SortKey& key : arrange_.order) key.value = column_for(key.value);
    if (select_.distinct) {
      arrange_.distinct.emplace();
      for (const ir::Field& field : fields_of(b_, row_, false)) arrange_.distinct->push_back(b_.ref(field.column));
    }
    return b_.producing(ir::Project{std::move(columns)}, {input});
  }

  NodeId pick(NodeId node, ast::Rows rows) {
    if (rows == ast::Rows::both) return node;
    return b_.then(node, ir::Pick{rows == ast::Rows::inserted ? ir::Pick::Rows::inserted : ir::Pick::Rows::removed});
  }

  /// `output first` counts only the rows that are wanted. By group and event, Esper takes a leaving row for a new one.
  NodeId pick_for_throttle(NodeId node, Form form) {
    if (form == Form::grouped_row_per_event) return b_.then(node, ir::Pick{ir::Pick::Rows::both});
    if (form == Form::row_per_group || wanted_ == ast::Rows::both) return node;
    return pick(node, std::exchange(wanted_, ast::Rows::inserted));
  }

  void deliver(NodeId node) {
    if (select_.into_table) return aggregate_into_table(b_, pick(node, ast::Rows::inserted), select_, row_, keys_);
    if (!select_.insert) return add_sink(b_, pick(node, wanted_), row_);
    if (select_.rows != ast::Rows::inserted && select_.insert->rows == ast::Rows::inserted) {
      b_.diagnostics.warning(select_.insert->stream.where, "this inserts no removed rows, whatever the select says",
                             "write 'insert rstream into' or 'insert irstream into'");
    }
    const NodeId rows =
        wanted_ == ast::Rows::both ? b_.then(node, ir::Pick{ir::Pick::Rows::both}) : pick(node, wanted_);
    insert_into(b_, rows, row_, *select_.insert);
  }

  Binder& b_;
  const ast::Select& select_;
  const Feed& feed_;
  Aggregation aggregation_;
  OperatorCalls calls_;
  Scope scope_;
  ast::Rows wanted_ = select_.insert ? select_.insert->rows : select_.rows;
  Value row_;
  /// One condition, or none.
  std::vector<ExprId> having_;
  ir::Arrange arrange_;
  /// The group of each row after `project`, if anything needs it.
  std::vector<ExprId> keys_;
};

}  // namespace

void bind_results(Binder& b, const ast::Select& select, const Feed& feed) {
  if (!select.into_table) return ResultBinder(b, select, feed).emit();
  if (!accumulate_in_table(b, select, feed)) ResultBinder(b, with_declared_keys(b, select), feed).emit();
}

}  // namespace eplc::frontend
