// `into table`. Where it can, a statement adds each row to what the table holds, so that several may feed a column, and
// a row that is deleted starts afresh. Otherwise it has aggregates of its own, and the table mirrors their results.
#include <algorithm>

#include "frontend/binder/results.h"
#include "frontend/binder/sketches.h"
#include "frontend/binder/statements.h"
#include "frontend/text.h"
#include "ir/walk.h"

namespace eplc::frontend {
namespace {

using Action = ir::Modify::Action;
using Aggregate = ir::AggregateFunction;
using AggregateColumn = StreamInfo::AggregateColumn;

constexpr std::string_view kShareable =
    "this works for count, sum, avg, min, max and lastever of a stream without a window";

ast::Name column_name(const ast::SelectItem& item) {
  return item.alias.value_or(ast::Name{ast::spell(item.value), item.value.where});
}

StreamInfo& target_table(Binder& b, const ast::Select& select) {
  StreamInfo& table = require_stored(b, *select.into_table);
  if (table.kind != StreamInfo::Kind::table)
    refuse(b.here, fmt::format("'{}' is not a table", table.name), "use 'insert into'");
  if (select.insert || select.having || select.output || select.limit || select.distinct) {
    unsupported(b.here, "'insert into', 'having', 'output', 'limit' or 'distinct' beside 'into table'",
                "write a second statement");
  }
  return table;
}

std::vector<const ast::SelectItem*> aggregate_items(const Binder& b, const ast::Select& select) {
  std::vector<const ast::SelectItem*> items;
  for (const ast::SelectItem& item : select.items) {
    if (ast::find_in(item.value, [&](const ast::Expr& e) { return is_aggregate(b, e); })) items.push_back(&item);
  }
  if (items.empty()) refuse(b.here, "'into table' needs an aggregate", "to add rows, use 'insert into'");
  return items;
}

void check_restartable(const AggregateColumn& column, const std::string& name, ir::Span where) {
  if (column.sketch && column.restarts)
    unsupported(where, fmt::format("a delete or a reset of the sketch '{}'", name),
                "declare its table in a context that ends");
  if (column.mirrored && column.restarts)
    unsupported(where, fmt::format("a delete or a reset of the aggregate '{}'", name), std::string(kShareable));
}

/// The column that an item feeds.
AggregateColumn& fed_column(const Binder& b, StreamInfo& table, const ast::SelectItem& item, bool mirrors) {
  const ast::Name name = column_name(item);
  const auto found = table.aggregates.find(name.text);
  if (found == table.aggregates.end()) {
    refuse(name.where, fmt::format("the table '{}' has no aggregate column '{}'", table.name, name.text),
           suggest(name.text, table.row.member_names()));
  }
  AggregateColumn& column = found->second;
  if (!is_aggregate(b, item.value) || aggregate_function(ast::called_name(item.value)) != column.function ||
      column.sketch.has_value() != (ast::called_name(item.value) == "countminsketchadd")) {
    refuse(item.value.where, fmt::format("the table declares another aggregate for '{}'", name.text),
           "select the aggregate that it declares, and nothing around it");
  }
  column.mirrored |= mirrors;
  if (std::exchange(column.fed, true) && column.mirrored)
    unsupported(name.where, "two statements that aggregate into this column", std::string(kShareable));
  check_restartable(column, name.text, name.where);
  return column;
}

ExprId empty_value(Binder& b, const AggregateColumn& column, ir::Type type) {
  return column.function == Aggregate::count ? b.int64(0) : b.null(type);
}

/// Assigns `values` in the row that has these keys, which is added first if there is none.
void upsert(Binder& b, NodeId from, const StreamInfo& table, const std::vector<ExprId>& keys,
            const Assignments& values) {
  std::vector<Value> given;
  given.reserve(keys.size());
  for (const ExprId key : keys) given.push_back(plain(b, key));
  const std::optional<ExprId> where = has_keys(b, table, table.row, given);

  std::map<ExprId, ExprId> row;
  for (const ColumnId column : ir::stored_columns(b.graph, *table.window))
    row[b.ref(column)] = b.null(b.graph[column].type);
  for (const auto& [name, column] : table.aggregates) {
    const Value& stored = *table.row.find(name);
    row[stored.id] = empty_value(b, column, stored.type);
  }
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Value& stored = *table.row.find(table.primary_key[i]);
    row[stored.id] = convert(b, given[i], stored, b.here, "a key").id;
  }
  for (const auto& [column, value] : values) row[b.ref(column)] = b.substitute(value, row);
  Action insert{Action::Kind::insert};
  for (const auto& [stored, value] : row) insert.values.push_back({*b.as_column(stored), value});
  const Action update{.kind = Action::Kind::update, .values = values};
  b.node(ir::Modify{.window = *table.window, .where = where, .clauses = {{true, {}, {update}}, {false, {}, {insert}}}},
         {from}, {});
}

/// Whether the item's next value follows from the stored one and the new row.
bool accumulates(const ast::SelectItem& item, const StreamInfo& table, bool rows_leave) {
  const std::string name = ast::called_name(item.value);
  const bool is_simple = is_one_of(name, {"countever", "minever", "maxever", "lastever", "countminsketchadd"}) ||
                         (!rows_leave && is_one_of(name, {"count", "sum", "avg", "min", "max"}));
  const auto has_own_groups = [](const ast::Expr& e) {
    const auto* named = e.as<ast::expr::Named>();
    return named && lower_case(named->name.text) == "group_by";
  };
  const Value* stored = table.row.find(column_name(item).text);
  return is_simple && stored &&
         (stored->is_number() || stored->is(ir::kString) || (name == "lastever" && stored->is(ir::kBoolean))) &&
         !item.value.as<ast::expr::Call>()->distinct && std::ranges::none_of(item.value.operands, has_own_groups);
}

/// What the table itself stores of a `countMinSketchAdd`.
ast::Expr as_count(ast::Expr call) {
  ast::Name& name = std::get<ast::expr::Call>(call.kind).name;
  check_arity(name, call.operands.size(), 1, 2);
  name.text = "countever";
  return call;
}

/// The assignments that add one row to an aggregate column.
struct Accumulation {
  Binder& b;
  const AggregateColumn& column;
  const Value& stored;
  const std::string& name;
  Assignments& values;

  ExprId operator()(const Reduction& reduction) const {
    const ir::AggregateCall& call = reduction.call;
    const ExprId value = call.arguments.empty() ? b.boolean(true) : call.arguments[0];
    const ExprId counts =
        call.arguments.empty() ? call.filter.value_or(value) : *b.both(call.filter, b.is_present(value));
    if (call.function == Aggregate::count) return add(stored.id, b.int64(1), counts);
    const ExprId fitted = convert(b, plain(b, value), stored, b.here, "column '" + name + "'").id;
    if (call.function == Aggregate::sum) return add(stored.id, fitted, counts);
    if (call.function == Aggregate::last) return set(stored.id, fitted, call.filter.value_or(b.boolean(true)));
    if (call.function == Aggregate::avg) {
      const ExprId sum = add(b.ref(column.parts[0]), fitted, counts);
      const ExprId count = add(b.ref(column.parts[1]), b.int64(1), counts);
      return set(stored.id, b.apply(Function::divide, {sum, b.cast(count, ir::kDouble)}), b.boolean(true));
    }
    const ExprId stays =
        b.test(call.function == Aggregate::min ? Function::less_equal : Function::greater_equal, {stored.id, fitted});
    return set(stored.id, fitted, b.all({counts, b.unless(stays)}));
  }

  ExprId set(ExprId target, ExprId value, ExprId condition) const {
    values.push_back({*b.as_column(target), b.choose(condition, value, target)});
    return target;
  }

  ExprId add(ExprId target, ExprId amount, ExprId condition) const {
    return set(target, b.apply(Function::coalesce, {b.apply(Function::add, {target, amount}), amount}), condition);
  }
};

}  // namespace

ast::Select with_declared_keys(Binder& b, ast::Select select) {
  const StreamInfo& table = require_stored(b, *select.into_table);
  for (ast::SelectItem& item : select.items) {
    const auto column = table.aggregates.find(column_name(item).text);
    const bool takes_keys =
        is_one_of(ast::called_name(item.value), {"sorted", "minby", "maxby", "minbyever", "maxbyever"});
    if (takes_keys && item.value.operands.empty() && column != table.aggregates.end())
      item.value.operands = column->second.declared->operands;
  }
  return select;
}

bool accumulate_in_table(Binder& b, const ast::Select& select, const Feed& feed) {
  if (feed.slides) return false;
  const Override at(b.here, select.into_table->where);
  StreamInfo& table = target_table(b, select);
  const std::vector<const ast::SelectItem*> items = aggregate_items(b, select);
  const auto is_table = [&](const Row& row) { return row.stream == table.name; };
  if (std::ranges::any_of(feed.scope.rows, is_table) ||
      !std::ranges::all_of(items, [&](const ast::SelectItem* item) { return accumulates(*item, table, feed.removes); }))
    return false;

  const Groups groups = select.group_by ? bind_groups(b, feed.scope, *select.group_by) : Groups{};
  if (!groups.sets.empty()) return false;
  Assignments values;
  std::vector<std::pair<AggregateColumn*, ir::AggregateCall>> sketched;
  b.for_each_reporting(select.items, [&](const ast::SelectItem& item) {
    if (std::ranges::count(items, &item) == 0) return void(bind(b, feed.scope, item.value));
    const Override here(b.here, item.value.where);
    const std::string name = column_name(item).text;
    AggregateColumn& column = fed_column(b, table, item, false);
    const Accumulation step{b, column, *table.row.find(name), name, values};
    bind_aggregate(b, feed.scope, column.sketch ? as_count(item.value) : item.value, only_row(feed.scope),
                   [&](const Reduction& reduction) {
                     if (column.sketch) sketched.emplace_back(&column, reduction.call);
                     return step(reduction);
                   });
  });
  const NodeId rows = feed.emit(Form::row_per_group);
  upsert(b, rows, table, groups.keys, values);
  for (const auto& [column, call] : sketched) add_to_count_min(b, rows, table, *column, groups.keys, call);
  return true;
}

void aggregate_into_table(Binder& b, NodeId from, const ast::Select& select, const Value& row,
                          const std::vector<ExprId>& keys) {
  const Override at(b.here, select.into_table->where);
  StreamInfo& table = target_table(b, select);
  Assignments values;
  for (const ast::SelectItem* item : aggregate_items(b, select)) {
    fed_column(b, table, *item, true);
    const std::string name = column_name(*item).text;
    const Value& stored = *table.row.find(name);
    assign(b, stored, convert(b, *row.find(name), stored, item->value.where, "column '" + name + "'"), values);
  }
  upsert(b, from, table, keys, values);
}

Assignments restart_aggregate(Binder& b, StreamInfo& table, const std::string& name) {
  AggregateColumn& column = table.aggregates.at(name);
  column.restarts = true;
  check_restartable(column, name, b.here);
  const Value& stored = *table.row.find(name);
  Assignments values;
  assign(b, stored, map(b, stored, [&](ExprId part) { return empty_value(b, column, b.type(part)); }), values);
  for (const ColumnId part : column.parts) values.push_back({part, b.null(b.graph[part].type)});
  return values;
}

void restart_aggregates(Binder& b, StreamInfo& table) {
  for (const auto& [name, column] : table.aggregates) restart_aggregate(b, table, name);
}

}  // namespace eplc::frontend
