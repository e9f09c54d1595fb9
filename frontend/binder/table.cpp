// `create table`.
#include "frontend/binder/sketches.h"
#include "frontend/binder/statements.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

using Column = ast::CreateTable::Column;

/// In `sum(int)` the argument is a type. In `maxby(speed) @type(Car)` it is a field.
Value bind_aggregate_column(Binder& b, const Column& column, StreamInfo& table) {
  const auto& call = std::get<ast::Expr>(column.type);
  if (!is_aggregate(b, call))
    refuse(call.where, "a table's column has a type, or an aggregate of types", "for example sum(int)");
  if (column.primary_key)
    refuse(column.name.where, "an aggregate cannot be a primary key", "use the keys of the 'group by'");
  if (ast::called_name(call) == "countminsketch")
    return declare_count_min(b, call, table.name, table.aggregates[column.name.text]);
  Scope scope{.claim = [&](const ast::Expr& e, const Scope& at) -> std::optional<Value> {
    const auto name = ast::dotted_name(e);
    return name && !names_field(b, at, *name) ? std::optional(null_of_type(b, {{*name, e.where}})) : std::nullopt;
  }};
  if (column.event_type) scope.rows.push_back({"", null_of_type(b, {*column.event_type}), column.event_type->text});
  return bind_aggregate(b, scope, call, only_row(scope), [&](const Reduction& reduction) {
    if (reduction.probe) refuse(call.where, "a table cannot hold 'approx_frequency'", "declare a countMinSketch()");
    table.aggregates[column.name.text] = {reduction.call.function, &call};
    return b.null(reduction.type);
  });
}

}  // namespace

void bind_statement(Binder& b, const ast::CreateTable& table) {
  StreamInfo info{.kind = StreamInfo::Kind::table, .name = table.name.text, .context = b.context};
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
  ir::Schema stored = columns_of(b, info.row);
  for (auto& [name, column] : info.aggregates) {
    if (column.function != ir::AggregateFunction::avg) continue;
    column.parts = {b.column(name + "_sum", ir::kDouble), b.column(name + "_count", ir::kLong)};
    stored.insert(stored.end(), column.parts.begin(), column.parts.end());
  }
  info.serial = stored.emplace_back(b.column("serial", ir::kLong));
  info.window = b.node(ir::Window{.retention = {unique}, .serial = info.serial}, {}, std::move(stored));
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

}  // namespace eplc::frontend
