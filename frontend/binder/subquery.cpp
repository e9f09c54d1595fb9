// Subqueries and table access.
#include <algorithm>

#include "frontend/binder/input.h"
#include "frontend/binder/results.h"
#include "frontend/binder/rows.h"
#include "frontend/binder/statements.h"
#include "frontend/input_limits.h"
#include "ir/walk.h"

namespace eplc::frontend {
namespace {

using Aggregate = ir::AggregateFunction;
using ast::Operator;

ExprId some(Binder& b, ExprId count) { return b.test(Function::greater, {count, b.int64(0)}); }

void check_subquery_clauses(const ast::Select& select) {
  if (select.from.size() != 1)
    refuse(select.where, "a subquery reads exactly one stream", "join them in an earlier statement");
  if (select.insert || select.into_table || select.and_delete || select.match || select.output || select.limit ||
      !select.order_by.empty() || select.rows != ast::Rows::inserted || select.from[0].unidirectional) {
    refuse(select.where, "a subquery has only 'select', 'from', 'where', 'group by' and 'having'",
           "compute the rest in an earlier statement");
  }
}

bool keeps_arrival_order(const ir::Window& window) {
  const auto slides = [](const ir::Retention& keep) {
    return std::holds_alternative<ir::KeepLast>(keep) || std::holds_alternative<ir::KeepRecent>(keep);
  };
  return window.group_by.empty() && std::ranges::all_of(window.retention, slides);
}

/// Binds a subquery. Its rows are those of its window, or with aggregates one row for each group.
class Subquery {
 public:
  Subquery(Binder& b, const Scope& outer, const ast::Select& select) : b_(b), select_(select), scope_{.outer = &outer} {
    check_subquery_clauses(select);
    read(select.from[0]);
    rows_.filter = b.both(rows_.filter, bind_condition(b, scope_, select.filter, "'where'"));
    if (select.group_by) group();
    const Scope results =
        scope_.claimed_by([&](const ast::Expr& e, const Scope& at) { return claim_aggregate(e, at); });
    const bool selects_row = select.items.size() == 1 && select.items[0].value.as<ast::expr::Star>();
    const Value row =
        selects_row ? bind(b, results, select.items[0].value) : bind_items(b, results, scope_.rows, select.items);
    selected_ = selects_row || row.members.size() > 1 ? row : row.members[0].value;
    having_ = bind_condition(b, results, select.having, "'having'");
    if (is_single()) check_all_aggregated();
    if (!has_window_ && !aggregated_) {
      refuse(select.from[0].where, "a subquery needs a window on its stream",
             "add one, such as #lastevent or #time(1 min)");
    }
  }

  /// Aggregates without `group by` give one row, or none if `having` fails.
  bool is_single() const { return aggregated_ && !select_.group_by; }
  std::optional<ExprId> having() const { return having_; }
  Value single() const {
    return having_ ? map(b_, selected_, [&](ExprId part) { return b_.only_if(*having_, part); }) : selected_;
  }

  Rows rows() const {
    if (is_single()) return {ir::Range{b_.column("i", ir::kInt), b_.int32(1)}, selected_, having_};
    Rows result = rows_;
    result.element = selected_;
    result.filter = b_.both(result.filter, having_);
    return result;
  }

 private:
  void read(const ast::From& from) {
    const auto* filter = std::get_if<ast::EventFilter>(&from.source);
    if (const StreamInfo* stored = filter && from.windows.empty() ? find_stored(b_, filter->stream) : nullptr) {
      rows_ = rows_of_window(b_, *stored);
      scope_.rows = {{from.alias ? from.alias->text : "", rows_.element, filter->stream.text}};
      rows_.filter = bind_filter(b_, scope_, *filter);
      return;
    }
    Input input = bind_input(b_, from, Columns::own);
    if (input.slide) unsupported(from.where, "a slide in a subquery", "insert its rows into a stream first");
    has_window_ = !from.windows.empty();
    store_rows(b_, input);
    scope_.rows = {input.row};
    if (!input.summary && !select_.group_by) offer_history(input);
    rows_ = {ir::WindowRows{emit(b_, input)}, input.row.value};
  }

  /// The values of `prior` are stored with the rows, so they are bound before the window is added.
  void offer_history(Input& input) {
    const auto note_prior = [&](const ast::Expr& e) {
      if (ast::called_name(e) == "prior")
        priors_[&e] = bind_prior({b_, {{input.row}}, e.as<ast::expr::Call>()->name, e.operands}, {&input, 1});
      return false;
    };
    for (const ast::SelectItem& item : select_.items) ast::find_in(item.value, note_prior);
    if (select_.filter) ast::find_in(*select_.filter, note_prior);
    const bool has_prev = has_window_ && keeps_arrival_order(*input.window);
    scope_.claim = [this, has_prev](const ast::Expr& e, const Scope&) -> std::optional<Value> {
      if (priors_.contains(&e)) return priors_.at(&e);
      const std::string name = ast::called_name(e);
      if (!has_prev || (name != "prev" && name != "prevtail")) return std::nullopt;
      return previous({b_, {scope_.rows}, e.as<ast::expr::Call>()->name, e.operands}, name == "prev");
    };
  }

  /// `prev` and `prevtail` count from an end of the whole window, whichever row is at hand.
  Value previous(const Invocation& call, bool from_newest) const {
    call.takes(1, 2);
    const bool distance_first = call.arguments[0].as<ast::expr::Literal>() != nullptr;
    const Value value = bind(b_, call.scope, distance_first ? call.arguments.back() : call.arguments.front());
    ir::AggregateCall pick{.function = from_newest ? Aggregate::last : Aggregate::first,
                           .offset = from_newest ? 1U : 0U};
    if (call.arguments.size() == 2) {
      pick.offset = static_cast<std::uint32_t>(
          bind_constant(b_, call.arguments[distance_first ? 0 : 1], 0, limit::kLookBack, "the distance of 'prev'"));
    }
    return map(b_, value, [&](ExprId part) {
      pick.arguments = {part};
      return fold(b_, {rows_.over}, pick, b_.type(part));
    });
  }

  /// The rows become an array, in which the oldest row of each group stands for it.
  void group() {
    rows_ = rows_of_list(b_, collect_rows(b_, rows_));
    scope_.rows[0].value = rows_.element;
    const Groups groups = bind_groups(b_, scope_, *select_.group_by);
    if (!groups.sets.empty())
      refuse(select_.group_by->where, "a subquery has no rollup, cube or grouping sets",
             "compute them in an earlier statement");
    const auto own = std::get<ir::Range>(rows_.over);
    const ColumnId member = b_.column("j", ir::kInt);
    as_member_ = {{b_.ref(own.index), b_.ref(member)}};
    std::vector<ExprId> same_keys;
    same_keys.reserve(groups.keys.size());
    for (const ExprId key : groups.keys) same_keys.push_back(b_.test(Function::same, {as_member(key), key}));
    members_ = {.over = ir::Range{member, own.count}, .filter = b_.all(std::move(same_keys))};
    const ExprId oldest = fold(b_, *members_, {Aggregate::min, {b_.ref(member)}}, ir::kInt);
    rows_.filter = b_.test(Function::equal, {b_.ref(own.index), oldest});
  }

  void check_all_aggregated() const {
    const ir::Schema fields = columns_of(b_, rows_.element);
    for (const ExprId part : exprs_of(single())) {
      const ir::ColumnSet read = ir::columns_read(b_.graph, part);
      if (std::ranges::none_of(fields,
                               [&](ColumnId field) { return read.contains(field) && !is_context_property(b_, field); }))
        continue;
      refuse(select_.where, "a subquery with aggregates must aggregate all of its fields",
             "use last(x), or add 'group by'");
    }
  }

  ExprId as_member(ExprId e) const { return b_.substitute(e, as_member_); }

  std::optional<Value> claim_aggregate(const ast::Expr& e, const Scope& scope) {
    if (!is_aggregate(b_, e)) return scope_.claim ? scope_.claim(e, scope) : std::nullopt;
    aggregated_ = true;
    return bind_aggregate(b_, scope.claimed_by(scope_.claim), e, &scope_.rows[0].value,
                          [&](const Reduction& reduction) {
                            ir::AggregateCall call = reduction.call;
                            if (reduction.takes_other_rows() || (call.ever && has_window_)) {
                              unsupported(e.where, "an aggregate in a subquery that looks beyond its rows",
                                          "compute it in an earlier statement");
                            }
                            call.ever = false;
                            for (ExprId& argument : call.arguments) argument = as_member(argument);
                            if (call.filter) call.filter = as_member(*call.filter);
                            return fold(b_, members_ ? *members_ : rows_, call, reduction.type);
                          });
  }

  Binder& b_;
  const ast::Select& select_;
  Scope scope_;
  Rows rows_;
  /// With `group by`: the rows in the group of the row at hand, and their index for its own.
  std::optional<Rows> members_;
  std::map<ExprId, ExprId> as_member_;
  std::map<const ast::Expr*, Value> priors_;
  Value selected_;
  std::optional<ExprId> having_;
  bool has_window_ = true;
  bool aggregated_ = false;
};

/// Whether some value of `rows` satisfies `left op value`, or with `all` whether none fails to. Null rows are left to
/// the caller. Only an equality reads the outer row, so each fold can be kept up to date as the window changes.
ExprId compare_with_values(Binder& b, const Rows& rows, const Value& left, Operator op, bool all) {
  const Value& value = rows.element;
  if (op == (all ? Operator::not_equal : Operator::equal)) {
    const ExprId found = some(b, count_rows(b, rows, compare(b, Operator::equal, value, left)));
    return b.only_if(b.is_present(left.id), all ? b.negation(found) : found);
  }
  const ExprId ordered = as_ordered(value, b.here, "what the subquery selects");
  const auto against = [&](Aggregate extreme) {
    return compare(b, op, left, plain(b, fold(b, rows, {extreme, {ordered}}, value.type)));
  };
  if (op == Operator::equal) return b.all({against(Aggregate::min), against(Aggregate::max)});
  if (op == Operator::not_equal) return b.any({against(Aggregate::min), against(Aggregate::max)});
  const bool above = op == Operator::greater || op == Operator::greater_equal;
  const ExprId outcome = against(above == all ? Aggregate::max : Aggregate::min);
  if (!all || !ir::is_floating(value.type)) return outcome;
  return b.all({outcome, b.negation(some(b, count_rows(b, rows, b.test(Function::is_nan, {ordered}))))});
}

/// Where a subquery selects a plain value, Esper's lookup of an outer row's null finds the rows that have null.
ExprId with_null_keys_matching(Binder& b, const Rows& rows) {
  const ir::Schema inner = columns_bound_by(b, rows);
  const auto is_outer = [&](ExprId side) {
    const ir::ColumnSet read = ir::columns_read(b.graph, side);
    return !read.empty() && std::ranges::none_of(inner, [&](ColumnId column) { return read.contains(column); });
  };
  return with_null_safe_equalities(b, *rows.filter, [&](ExprId x, ExprId y) { return is_outer(x) != is_outer(y); });
}

}  // namespace

Value bind_subquery(Binder& b, const Scope& scope, const ast::Select& select) {
  const Subquery subquery(b, scope, select);
  if (subquery.is_single()) return subquery.single();
  Rows rows = subquery.rows();
  if (rows.filter && !select.group_by) rows.filter = with_null_keys_matching(b, rows);
  return pick_row(b, rows, Aggregate::only, rows.element);
}

ExprId bind_exists(Binder& b, const Scope& scope, const ast::Select& select) {
  return some(b, count_rows(b, Subquery(b, scope, select).rows()));
}

ExprId bind_quantified_subquery(Binder& b, const Scope& scope, const Value& left, const ast::expr::Quantified& test,
                                const ast::Select& select) {
  const Rows rows = Subquery(b, scope, select).rows();
  if (rows.element.is_event() && !left.is_event())
    refuse(select.where, "this subquery must select one value", "name one field");
  const ExprId outcome = compare_with_values(b, rows, left, test.op, test.all);
  if (skips_nulls(test)) return b.choose(some(b, count_rows(b, rows)), outcome, b.boolean(test.all));
  const ExprId has_null = some(b, count_rows(b, rows, b.is_null(rows.element.id)));
  const ExprId rest = b.choose(has_null, b.null(ir::kBoolean), b.boolean(test.all));
  return b.choose(some(b, count_rows(b, rows)), test.all ? b.all({outcome, rest}) : b.any({outcome, rest}),
                  b.boolean(test.all));
}

Rows rows_of_subquery(Binder& b, const Scope& scope, const ast::Select& select) {
  const Subquery subquery(b, scope, select);
  const bool selects_array = subquery.is_single() && subquery.single().type.list;
  return selects_array ? rows_of_list(b, subquery.single()) : null_if_none(b, subquery.rows());
}

Value bind_table_row(Binder& b, const Scope& scope, const StreamInfo& table, Arguments keys) {
  Rows rows = rows_of_window(b, table);
  rows.filter = has_keys(b, table, rows.element, bind_all(b, scope, keys));
  return pick_row(b, rows, Aggregate::only, rows.element);
}

}  // namespace eplc::frontend
