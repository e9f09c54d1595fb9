// `update istream`: changes events on their way into a stream, before any statement sees them.
#include <algorithm>

#include "frontend/binder/expressions.h"
#include "frontend/binder/statements.h"

namespace eplc::frontend {
namespace {

void check_updatable(Binder& b, const StreamInfo& stream, ir::Span where) {
  const auto inherits_from_it = [&](const std::string& name) {
    const StreamInfo& other = b.catalog.streams.find(name)->info;
    return !other.window && std::ranges::count(other.ancestors, stream.name) > 0;
  };
  if (b.context || stream.kind == StreamInfo::Kind::table ||
      std::ranges::any_of(b.catalog.streams.names(), inherits_from_it)) {
    unsupported(where, "'update istream' in a context, on a table, or on a type that others inherit from",
                "insert the changed events into a new stream");
  }
}

/// The new value of each column that is assigned. All of them see the event as it came.
std::map<ColumnId, ExprId> bind_changes(Binder& b, const Scope& scope, const ast::UpdateStream& update) {
  const ir::Schema fields = columns_of(b, scope.rows[0].value);
  const ExprId applies = bind_condition(b, scope, update.filter, "'where'").value_or(b.boolean(true));
  Assignments values;
  b.for_each_reporting(update.assignments, [&](const ast::Assignment& assignment) {
    const Value target = bind(b, scope, assignment.target);
    if (std::ranges::count(fields, b.as_column(target.id)) == 0) {
      refuse(assignment.target.where, fmt::format("this is not a field of '{}'", update.stream.text),
             "assign a whole field");
    }
    const Value value = convert(b, bind(b, scope, assignment.value), target, assignment.value.where, "this field");
    assign(b, target, value, values);
  });
  std::map<ColumnId, ExprId> changes;
  for (const auto& [column, value] : values) changes[column] = b.choose(applies, value, b.ref(column));
  return changes;
}

/// The rows of `from` with the changes, in the same columns.
NodeId with_changes(Binder& b, NodeId from, const ir::Schema& columns, const std::map<ColumnId, ExprId>& changes) {
  const Override beside(b.context, b.graph[from].context);
  Assignments changed;
  Assignments renamed;
  for (const ColumnId column : columns) {
    const ExprId value = changes.contains(column) ? changes.at(column) : b.ref(column);
    renamed.push_back({column, copy(b, plain(b, value), std::string(b.graph[column].name), changed).id});
  }
  return b.producing(ir::Project{std::move(renamed)}, {b.producing(ir::Project{std::move(changed)}, {from})});
}

}  // namespace

void bind_statement(Binder& b, const ast::UpdateStream& update) {
  const StreamInfo& stream = require_stream(b, update.stream);
  check_updatable(b, stream, update.stream.where);
  const Scope scope{{{update.alias ? update.alias->text : "", stream.row, update.stream.text}}};
  const std::map<ColumnId, ExprId> changes = bind_changes(b, scope, update);
  std::vector<NodeId> inputs = b.graph[stream.entry].inputs;
  for (NodeId& input : inputs) input = with_changes(b, input, columns_of(b, stream.row), changes);
  b.graph.nodes[stream.entry].inputs = std::move(inputs);
}

}  // namespace eplc::frontend
