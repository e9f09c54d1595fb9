// Where the rows of a select go: into a stream, a named window or a table, or out.
#include <algorithm>

#include "frontend/binder/expressions.h"
#include "frontend/binder/statements.h"

namespace eplc::frontend {
namespace {

/// `insert into Door select d from pattern [...]` inserts the event itself.
Value unwrapped(const Value& row, const StreamInfo& target) {
  if (row.members.size() != 1 || target.row.find(row.members[0].name)) return row;
  const Value& only = row.members[0].value;
  return only.is_event() && !only.type.list ? only : row;
}

void insert_into_table(Binder& b, NodeId from, const StreamInfo& table, Assignments values) {
  const ir::Modify::Action insert{.kind = ir::Modify::Action::Kind::insert, .values = std::move(values)};
  b.node(
      ir::Modify{
          .window = *table.window, .where = b.boolean(false), .clauses = {{.matched = false, .actions = {insert}}}},
      {from}, {});
}

void insert_into_new(Binder& b, NodeId from, const Value& row, const ast::Name& name) {
  Assignments values;
  StreamInfo info{.row = copy_row(b, row, values)};
  for (Member& member : info.row.members) member.from_wildcard = false;
  const NodeId rows = b.producing(ir::Project{std::move(values)}, {from});
  info.entry = info.exit = add_stream(b, {name.text}, columns_of(b, info.row), {rows});
  declare_stream(b, name, std::move(info));
}

void name_statement(Binder& b, const std::string& name) {
  std::string& current = b.graph.statements[b.statement()].name;
  if (current.empty()) current = name;
}

/// The call in `select source(25, 60)` or `select sensors.source(25, 60)`.
std::optional<std::pair<ast::Name, Arguments>> sole_call(const ast::Select& select) {
  if (select.items.size() != 1) return std::nullopt;
  const ast::Expr& e = select.items[0].value;
  if (const auto* call = e.as<ast::expr::Call>()) return std::pair(call->name, Arguments(e.operands));
  const auto* method = e.as<ast::expr::Method>();
  const auto owner = method ? ast::dotted_name(e.operands[0]) : std::nullopt;
  if (!owner) return std::nullopt;
  return std::pair(ast::Name{*owner + "." + method->name.text, e.where}, Arguments(e.operands).subspan(1));
}

bool has_clauses(const ast::Select& select) {
  const auto is_plain = [](const ast::From& from) {
    const auto* filter = std::get_if<ast::EventFilter>(&from.source);
    return filter && filter->conditions.empty() && from.windows.empty();
  };
  return select.from.size() > 1 || !std::ranges::all_of(select.from, is_plain) || select.match || select.filter ||
         select.group_by || select.having || select.output || !select.order_by.empty() || select.limit ||
         select.distinct || !select.insert->columns.empty();
}

}  // namespace

Value named_for(const ast::InsertInto& insert, Value row) {
  if (insert.columns.empty()) return row;
  std::erase_if(row.members, [](const Member& member) { return member.hidden; });
  if (insert.columns.size() != row.members.size()) {
    refuse(insert.stream.where,
           fmt::format("the column list has {} and the select {}", insert.columns.size(), row.members.size()),
           "name each column, or none");
  }
  for (std::size_t i = 0; i < row.members.size(); ++i) {
    row.members[i] = {insert.columns[i].text, row.members[i].value, insert.columns[i].where};
  }
  check_distinct_names(row.members);
  row.schema.clear();
  return row;
}

Assignments fit_row(Binder& b, const Value& row, const StreamInfo& target, ir::Span where) {
  const Value given = unwrapped(row, target);
  const auto is_wanted = [&](const Member& member) { return target.row.find(member.name) != nullptr; };
  const Value fitted = convert(b, given, target.row, where, "'" + target.name + "'");
  if (!target.row.members.empty() && std::ranges::none_of(given.members, is_wanted)) {
    refuse(where, fmt::format("none of the selected fields is a field of '{}'", target.name),
           "select its fields by name, with 'as'");
  }
  Assignments values;
  for (const Member& member : target.row.members) {
    const Value* value = fitted.find(member.name, member.hidden);
    const auto aggregate = target.aggregates.find(member.name);
    const bool counts =
        aggregate != target.aggregates.end() && aggregate->second.function == ir::AggregateFunction::count;
    assign(b, member.value, counts && !given.find(member.name) ? plain(b, b.int64(0)) : *value, values);
  }
  return values;
}

void insert_into(Binder& b, NodeId from, const Value& row, const ast::InsertInto& insert) {
  const Override at(b.here, insert.stream.where);
  name_statement(b, insert.stream.text);
  const Value named = named_for(insert, row);
  if (!find_stream(b, insert.stream)) return insert_into_new(b, from, named, insert.stream);
  const StreamInfo& target = require_stream(b, insert.stream);
  Assignments values = fit_row(b, named, target, insert.stream.where);
  if (target.kind == StreamInfo::Kind::table) return insert_into_table(b, from, target, std::move(values));
  const NodeId fitted = b.producing(ir::Project{std::move(values)}, {from});
  b.graph.nodes[target.entry].inputs.push_back(fitted);
}

void add_sink(Binder& b, NodeId from, const Value& row) {
  if (b.is_borrowed()) return;
  const ast::Name name =
      b.current.name.value_or(ast::Name{fmt::format("out{}", b.catalog.unnamed_outputs + 1), b.here});
  if (!b.current.name) ++b.catalog.unnamed_outputs;
  if (!b.catalog.outputs.insert(name.text).second) {
    refuse(name.where, fmt::format("there is already an output named '{}'", name.text),
           "give each select its own @name");
  }
  name_statement(b, name.text);
  b.node(ir::Sink{name.text, fields_of(b, row, false)}, {from}, {});
}

bool bind_host_source(Binder& b, const ast::Select& select) {
  const auto call = sole_call(select);
  if (!call || !select.insert) return false;
  const std::vector<std::size_t> overloads = host_overloads(b, call->first);
  if (!has_role(b, overloads, ir::HostFunction::Role::source)) return false;
  if (has_clauses(select)) {
    refuse(select.where, "a select of a host source takes no other clause", "read its stream in the next statement");
  }
  const Scope constants;
  const HostInvocation source = resolve_host_call({b, constants, call->first, call->second}, overloads);
  const HostStruct& type = b.options.host.structs.at(b.options.host.overloads[source.overload].event.value());
  name_statement(b, select.insert->stream.text);
  const StreamInfo& stream = declare_source(b, select.insert->stream, shape_of(b, type));
  const ExprId generator = b.add(ir::HostCall{source.function, source.arguments}, ir::kBoolean);
  std::get<ir::Source>(b.graph.nodes[*stream.source].op).generator = generator;
  return true;
}

}  // namespace eplc::frontend
