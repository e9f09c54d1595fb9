// `on ... set`, `select`, `insert`, `update`, `delete` and `merge`.
#include "frontend/syntax/grammar.h"

namespace eplc::frontend::parse {
namespace {

using Action = ast::OnMerge::Action;
using Clause = ast::OnMerge::Clause;

ast::OnMerge target(Cursor& in, ast::From trigger) {
  const ast::Name window = in.name("a named window or a table");
  return {std::move(trigger), window, in.alias()};
}

ast::OnMerge with_action(Cursor& in, ast::OnMerge merge, Action action) {
  merge.filter = expression_after(in, "where");
  merge.clauses.push_back({.actions = all_of(std::move(action))});
  return merge;
}

ast::OnMerge update(Cursor& in, ast::From trigger) {
  ast::OnMerge merge = target(in, std::move(trigger));
  in.expect("set");
  return with_action(in, std::move(merge), {Action::Kind::update, assignments(in)});
}

Action insert_action(Cursor& in, const ast::Name& window) {
  Action action{Action::Kind::insert};
  action.into.stream = in.accept("into") ? in.dotted_name("a stream") : ast::Name{window.text, in.here()};
  action.into.columns = insert_columns(in);
  in.expect("select");
  action.items = select_items(in);
  return action;
}

Action action(Cursor& in, const ast::Name& window, bool matched) {
  if (in.accept("insert")) return insert_action(in, window);
  if (!matched) in.expected("'insert'");
  if (in.accept("update set")) return {Action::Kind::update, assignments(in)};
  if (in.accept("delete")) return {Action::Kind::erase};
  in.expected("'update set', 'delete' or 'insert'");
}

Clause clause(Cursor& in, const ast::Name& window) {
  in.expect("when");
  Clause result{.matched = !in.accept("not")};
  in.expect("matched");
  result.condition = expression_after(in, "and");
  in.expect("then");
  do {
    result.actions.push_back(action(in, window, result.matched));
    result.actions.back().condition = expression_after(in, "where");
  } while (in.accept("then"));
  return result;
}

ast::OnMerge merge(Cursor& in, ast::From trigger) {
  in.accept("into");
  ast::OnMerge result = target(in, std::move(trigger));
  result.always_insert = in.accept("insert");
  if (result.always_insert) {
    result.clauses.push_back({.matched = false, .actions = all_of(insert_action(in, result.window))});
    return result;
  }
  result.filter = expression_after(in, "where");
  do {
    result.clauses.push_back(clause(in, result.window));
  } while (in.at("when"));
  return result;
}

/// The last branch reads `output all` as its own output clause.
ast::OnSplit split(Cursor& in, ast::From trigger, ast::Select first) {
  ast::OnSplit result{std::move(trigger), all_of(std::move(first))};
  while (in.at("insert")) result.branches.push_back(select(in));
  std::optional<ast::Output>& output = result.branches.back().output;
  if (output && !output->is_paced() &&
      (output->rows == ast::Output::Rows::all || output->rows == ast::Output::Rows::first)) {
    result.all = output->rows == ast::Output::Rows::all;
    output.reset();
  }
  return result;
}

}  // namespace

ast::Statement::Kind on(Cursor& in) {
  ast::From trigger = stream(in);
  if (!trigger.windows.empty() || trigger.unidirectional) {
    refuse(trigger.where, "the trigger of an 'on' statement has no window", "each event triggers it once");
  }
  if (in.accept("set")) return ast::OnSet{std::move(trigger), assignments(in)};
  if (in.accept("delete from")) return with_action(in, target(in, std::move(trigger)), {Action::Kind::erase});
  if (in.accept("update")) return update(in, std::move(trigger));
  if (in.accept("merge")) return merge(in, std::move(trigger));
  if (!in.at("select") && !in.at("insert"))
    in.expected("'set', 'select', 'insert', 'update', 'delete from' or 'merge'");
  ast::Select first = select(in);
  if (first.from.empty() && first.insert) return split(in, std::move(trigger), std::move(first));
  return ast::OnSelect{std::move(trigger), std::move(first)};
}

}  // namespace eplc::frontend::parse
