// `create table` and `into table`.
#include "frontend/binder/expressions.h"
#include "frontend/binder/statements.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

using Column = ast::CreateTable::Column;
using Action = ir::Modify::Action;

/// In `sum(int)` the argument is a type. In `maxby(speed) @type(Car)` it is a field.
Value bind_aggregate_column(Binder& b, const Column& column, StreamInfo& table) {
  const auto& call = std::get<ast::Expr>(column.type);
  if (!is_aggregate(b, call))
    refuse(call.where, "a table's column has a type, or an aggregate of types", "for example sum(int)");
  if (column.primary_key)
    refuse(column.name.where, "an aggregate cannot be a primary key", "use the keys of the 'group by'");
  Scope scope{.claim = [&](const ast::Expr& e, const Scope& at) -> std::optional<Value> {
    const auto name = ast::dotted_name(e);
    return name && !names_field(b, at, *name) ? std::optional(null_of_type(b, {{*name, e.where}})) : std::nullopt;
  }};
  if (column.event_type) scope.rows.push_back({"", null_of_type(b, {*column.event_type}), column.event_type->text});
  return bind_aggregate(b, scope, call, only_row(scope), [&](const Reduction& reduction) {
    table.aggregates[column.name.text] = {reduction.call.function};
    return b.null(reduction.type);
  });
}

void add_aggregate(Binder& b, StreamInfo& table, const ast::SelectItem& item, const Value& row, Assignments& values) {
  const ast::Name name = item.alias.value_or(ast::Name{ast::spell(item.value), item.value.where});
  const auto column = table.aggregates.find(name.text);
  if (column == table.aggregates.end()) {
    refuse(name.where, fmt::format("the table '{}' has no aggregate column '{}'", table.name, name.text),
           suggest(name.text, table.row.member_names()));
  }
  if (!is_aggregate(b, item.value) || aggregate_function(ast::called_name(item.value)) != column->second.function) {
    refuse(item.value.where, fmt::format("the table declares another aggregate for '{}'", name.text),
           "select the aggregate that it declares, and nothing around it");
  }
  if (std::exchange(column->second.fed, true)) {
    unsupported(name.where, "two statements that aggregate into one column", "insert both into one stream first");
  }
  const Value& stored = *table.row.find(name.text);
  assign(b, stored, convert(b, *row.find(name.text), stored, item.value.where, "column '" + name.text + "'"), values);
}

}  // namespace

void bind_statement(Binder& b, const ast::CreateTable& table) {
  StreamInfo info{.kind = StreamInfo::Kind::table, .context = b.context};
  std::vector<Member> members;
  b.for_each_reporting(table.columns, [&](const Column& column) {
    const auto* type = std::get_if<ast::TypeName>(&column.type);
    members.push_back(
        {column.name.text, type ? null_of_type(b, *type) : bind_aggregate_column(b, column, info), column.name.where});
    if (!column.primary_key) return;
    if (members.back().value.is_event())
      refuse(column.name.where, "an event cannot be a primary key", "use one of its fields");
    info.primary_key.push_back(column.name.text);
  });
  check_distinct_names(members);
  info.row = new_row(b, event(b, std::move(members)));
  ir::KeepUnique unique{.clash = ir::KeepUnique::Clash::fail};
  for (const std::string& key : info.primary_key) unique.keys.push_back(info.row.find(key)->id);
  info.window = b.node(ir::Window{{unique}}, {}, columns_of(b, info.row));
  declare_stream(b, table.name, std::move(info));
}

std::optional<ExprId> has_keys(Binder& b, const StreamInfo& table, const Value& row, const std::vector<Value>& keys) {
  if (keys.size() != table.primary_key.size()) {
    refuse(b.here, fmt::format("these keys do not match the primary key of '{}'", table.name),
           table.primary_key.empty() ? "it has none" : "give " + join(table.primary_key, ", "));
  }
  std::optional<ExprId> same;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Value& column = *row.find(table.primary_key[i]);
    const Value key = convert(b, keys[i], column, b.here, "the key '" + table.primary_key[i] + "'");
    same = b.both(same, b.test(Function::same, {column.id, key.id}));
  }
  return same;
}

void aggregate_into_table(Binder& b, NodeId from, const ast::Select& select, const Value& row,
                          const std::vector<ExprId>& keys) {
  const Override at(b.here, select.into_table->where);
  StreamInfo& table = require_stored(b, *select.into_table);
  if (table.kind != StreamInfo::Kind::table)
    refuse(b.here, fmt::format("'{}' is not a table", table.name), "use 'insert into'");
  if (select.insert || select.having || select.output || select.limit || select.distinct) {
    unsupported(b.here, "'insert into', 'having', 'output', 'limit' or 'distinct' beside 'into table'",
                "write a second statement");
  }
  Action update{Action::Kind::update};
  for (const ast::SelectItem& item : select.items) {
    if (ast::find_in(item.value, [&](const ast::Expr& e) { return is_aggregate(b, e); }))
      add_aggregate(b, table, item, row, update.values);
  }
  if (update.values.empty()) refuse(b.here, "'into table' needs an aggregate", "to add rows, use 'insert into'");
  std::vector<Value> given;
  given.reserve(keys.size());
  for (const ExprId key : keys) given.push_back(plain(b, key));
  const std::optional<ExprId> where = has_keys(b, table, table.row, given);
  std::vector<Member> new_row;
  new_row.reserve(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) new_row.push_back({table.primary_key[i], given[i]});
  for (const Member& member : row.members) {
    if (table.aggregates.contains(member.name)) new_row.push_back(member);
  }
  const Action insert{.kind = Action::Kind::insert, .values = fit_row(b, event(b, std::move(new_row)), table, b.here)};
  b.node(ir::Modify{.window = *table.window, .where = where, .clauses = {{true, {}, {update}}, {false, {}, {insert}}}},
         {from}, {});
}

}  // namespace eplc::frontend
