// `on ... merge`, `update` and `delete`.
#include <algorithm>
#include <iterator>

#include "frontend/binder/input.h"
#include "frontend/binder/results.h"
#include "frontend/binder/statements.h"
#include "ir/walk.h"

namespace eplc::frontend {
namespace {

using Written = ast::OnMerge::Action;
using Action = ir::Modify::Action;

class MergeBinder {
 public:
  MergeBinder(Binder& b, const ast::OnMerge& merge)
      : b_(b),
        merge_(merge),
        trigger_(bind_trigger(b, merge.trigger)),
        stored_(require_stored(b, merge.window)),
        row_{merge.alias ? merge.alias->text : "", stored_.row, stored_.name},
        unmatched_{{trigger_.row}},
        matched_{{row_, trigger_.row}} {
    modify_.window = *stored_.window;
    modify_.where = merge.always_insert ? b.boolean(false) : bind_condition(b, matched_, merge.filter, "'where'");
    b.for_each_reporting(merge.clauses, [&](const ast::OnMerge::Clause& clause) { add_clause(clause); });
    drop_unused_initials();
  }

  void emit_nodes() {
    const NodeId changes = b_.then(emit(b_, trigger_), modify_);
    for (const Outlet& outlet : outlets_) insert_into(b_, b_.filter(changes, outlet.taken), outlet.row, *outlet.insert);
  }

 private:
  /// `then insert into Other`: an emitted row is for it where `taken` is true.
  struct Outlet {
    ExprId taken;
    Value row;
    const ast::InsertInto* insert;
  };

  void add_clause(const ast::OnMerge::Clause& written) {
    const Scope& scope = written.matched ? matched_ : unmatched_;
    ir::Modify::Clause clause{written.matched, bind_condition(b_, scope, written.condition, "the condition of 'when'")};
    for (const Written& action : written.actions) {
      clause.actions.push_back(bind_action(scope, action));
      clause.actions.back().condition = bind_condition(b_, scope, action.condition, "'where'");
    }
    modify_.clauses.push_back(std::move(clause));
  }

  Action bind_action(const Scope& scope, const Written& action) {
    switch (action.kind) {
      case Written::Kind::update:
        return update(action.assignments);
      case Written::Kind::insert:
        return insert(scope, action);
      case Written::Kind::erase:
        break;
    }
    restart_aggregates(b_, stored_);
    return {Action::Kind::erase};
  }

  /// Here a field of the window hides one of the trigger, and `initial` is the row before any change.
  Action update(const std::vector<ast::Assignment>& assignments) {
    if (!initial_) initial_ = copy_row(b_, stored_.row, modify_.initial);
    const Scope scope = unmatched_.with({row_, {"initial", *initial_}});
    const Scope targets{{row_}};
    Action action{Action::Kind::update};
    for (const ast::Assignment& assignment : assignments) {
      if (const auto* method = assignment.target.as<ast::expr::Method>(); method && method->name.text == "reset") {
        reset(assignment.target.operands[0], action.values);
        continue;
      }
      const auto name = ast::dotted_name(assignment.target);
      if (!name) unsupported(assignment.target.where, "an assignment to an element", "assign the whole array");
      const Value target = bind(b_, targets, assignment.target);
      if (!b_.as_column(target.id) || is_context_property(b_, *b_.as_column(target.id))) {
        refuse(assignment.target.where, fmt::format("'{}' is not a field of '{}'", *name, stored_.name),
               "set a variable with 'on ... set'");
      }
      const std::string field = name->substr(name->rfind('.') + 1);
      if (stored_.aggregates.contains(field))
        refuse(assignment.target.where, fmt::format("'{}' is an aggregate, which cannot be assigned", field),
               "feed it with 'into table'");
      assign(b_, target,
             convert(b_, bind(b_, scope, assignment.value), target, assignment.value.where, "'" + field + "'"),
             action.values);
    }
    return action;
  }

  /// `total.reset()`, or of the whole row `alias.reset()`.
  void reset(const ast::Expr& target, Assignments& values) {
    const Override at(b_.here, target.where);
    const ExprId named = bind(b_, {{row_}}, target).id;
    const std::size_t before = values.size();
    for (const auto& [name, column] : stored_.aggregates) {
      if (named != stored_.row.id && named != stored_.row.find(name)->id) continue;
      std::ranges::copy(restart_aggregate(b_, stored_, name), std::back_inserter(values));
    }
    if (values.size() == before)
      refuse(target.where, "only the aggregates of a table can be reset", "assign a value with '='");
  }

  Action insert(const Scope& scope, const Written& written) {
    const Value row = bind_items(b_, scope, unmatched_.rows, written.items, written.into.columns.empty());
    if (written.into.stream.text == merge_.window.text) {
      return {.kind = Action::Kind::insert,
              .values = fit_row(b_, named_for(written.into, row), stored_, written.into.stream.where)};
    }
    Action action{Action::Kind::emit};
    const ExprId taken = copy(b_, plain(b_, b_.boolean(true)), "to_" + written.into.stream.text, action.values).id;
    outlets_.push_back({taken, copy_row(b_, row, action.values), &written.into});
    return action;
  }

  void drop_unused_initials() {
    ir::ColumnSet read;
    for (const ExprId e : ir::exprs_of(modify_)) read.merge(ir::columns_read(b_.graph, e));
    std::erase_if(modify_.initial, [&](const ir::Assignment& initial) { return !read.contains(initial.column); });
  }

  Binder& b_;
  const ast::OnMerge& merge_;
  Input trigger_;
  StreamInfo& stored_;
  Row row_;
  Scope unmatched_;
  Scope matched_;
  std::optional<Value> initial_;
  ir::Modify modify_{};
  std::vector<Outlet> outlets_;
};

}  // namespace

void bind_statement(Binder& b, const ast::OnMerge& statement) { MergeBinder(b, statement).emit_nodes(); }

}  // namespace eplc::frontend
