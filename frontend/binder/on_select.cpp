// `on ... select`, from a named window or a table, and the split of a stream.
#include "frontend/binder/input.h"
#include "frontend/binder/results.h"
#include "frontend/binder/statements.h"

namespace eplc::frontend {
namespace {

using Action = ir::Modify::Action;

const ast::Name& window_name(const ast::Select& select) {
  const auto* filter = select.from.size() == 1 ? std::get_if<ast::EventFilter>(&select.from[0].source) : nullptr;
  if (filter && filter->conditions.empty() && select.from[0].windows.empty() && !select.from[0].unidirectional)
    return filter->stream;
  refuse(select.where, "'on ... select' reads one named window or table, by its name alone",
         "put conditions in 'where'");
}

void check_clauses(const ast::Select& select) {
  if (select.match || select.output || select.rows != ast::Rows::inserted || select.into_table) {
    refuse(select.where, "an 'on' statement has no 'match_recognize', 'output', 'rstream' or 'into table'",
           "insert its rows into a stream, and select from that");
  }
}

}  // namespace

void bind_statement(Binder& b, const ast::OnSelect& statement) {
  const ast::Select& select = statement.select;
  check_clauses(select);
  const Input trigger = bind_trigger(b, statement.trigger);
  StreamInfo& stored = require_stored(b, window_name(select));
  const std::optional<ast::Name>& alias = select.from[0].alias;
  Feed feed{.scope = {{{alias ? alias->text : "", stored.row, stored.name}, trigger.row}}, .per_trigger = true};
  ir::Modify modify{*stored.window, bind_condition(b, feed.scope, select.filter, "'where'")};
  modify.clauses.push_back({.actions = {{Action::Kind::emit}}});
  if (select.and_delete) {
    restart_aggregates(b, stored);
    modify.clauses[0].actions.push_back({Action::Kind::erase});
  }
  feed.emit = [&](Form form) {
    modify.force = form == Form::row_for_all;
    return b.then(emit(b, trigger), modify);
  };
  bind_results(b, select, feed);
}

// Without `output all`, an event goes to the first branch that takes it.
void bind_statement(Binder& b, const ast::OnSplit& statement) {
  const Input trigger = bind_trigger(b, statement.trigger);
  const Scope scope{{trigger.row}};
  std::vector<std::pair<std::optional<ExprId>, Value>> branches;
  b.for_each_reporting(statement.branches, [&](const ast::Select& branch) {
    if (!branch.from.empty() || branch.group_by || branch.having || !branch.order_by.empty() || branch.limit ||
        branch.distinct || branch.and_delete || branch.insert->rows != ast::Rows::inserted) {
      refuse(branch.where, "a branch of a split has only 'insert into', 'select' and 'where'",
             "do the rest in a later statement");
    }
    check_clauses(branch);
    branches.emplace_back(bind_condition(b, scope, branch.filter, "'where'"),
                          bind_items(b, scope, scope.rows, branch.items, branch.insert->columns.empty()));
  });
  NodeId rest = emit(b, trigger);
  for (std::size_t i = 0; i < branches.size(); ++i) {
    const auto& [condition, row] = branches[i];
    insert_into(b, b.filter(rest, condition), row, *statement.branches[i].insert);
    if (!statement.all && i + 1 < branches.size())
      rest = b.filter(rest, condition ? b.unless(*condition) : b.boolean(false));
  }
}

}  // namespace eplc::frontend
