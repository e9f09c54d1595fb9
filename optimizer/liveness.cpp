#include "optimizer/liveness.h"

#include <algorithm>

#include "ir/analysis.h"
#include "optimizer/expressions.h"
#include "optimizer/graph_edit.h"

namespace eplc::optimizer {

using namespace ir;

namespace {

/// Drops what an operator computes into columns that are not `wanted`, unless computing it can be noticed.
struct Pruner {
  const Graph& graph;
  const ColumnSet& wanted;
  const ColumnSet& properties;

  bool is_dead(ColumnId column, const std::vector<ExprId>& exprs) const {
    return !wanted.contains(column) && !must_evaluate(graph, exprs);
  }
  template <class Assignments>
  void prune(Assignments& assignments) const {
    std::erase_if(assignments, [&](const auto& assignment) { return is_dead(assignment.column, {assignment.value}); });
  }
  void prune_registers(Schema& registers) const {
    std::erase_if(registers, [&](ColumnId column) { return !wanted.contains(column); });
  }

  void operator()(Project& x) const { prune(x.columns); }
  void operator()(Prior& x) const { prune(x.lags); }
  void operator()(Hold& x) const { prune(x.refresh); }
  void operator()(Window& x) const {
    std::erase_if(x.peeks, [&](const Peek& peek) { return is_dead(peek.column, exprs_of(Window{.peeks = {peek}})); });
    if (x.serial && !wanted.contains(*x.serial)) x.serial.reset();
    for (Retention& keep : x.retention) {
      if (auto* judged = std::get_if<KeepWhile>(&keep)) {
        const ColumnSet read = ir::columns_read(graph, judged->condition);
        Pruner{graph, read, properties}.prune(judged->oldest);
        Pruner{graph, read, properties}.prune(judged->newest);
      }
    }
  }
  void operator()(Aggregate& x) const {
    std::erase_if(x.results, [&](const Aggregate::Result& result) {
      return is_dead(result.column, exprs_of(Aggregate{.results = {result}}));
    });
  }
  void operator()(Match& x) const {
    for (MatchVariable& variable : x.variables) prune(variable.captures);
    prune_registers(x.registers);
  }
  void operator()(Pattern& x) const {
    for (Term& term : x.terms) {
      if (auto* event = std::get_if<term::Event>(&term.kind)) prune(event->captures);
      if (auto* until = std::get_if<term::Until>(&term.kind)) prune(until->collect);
    }
    prune_registers(x.registers);
  }
  void operator()(Modify& x) const {
    prune(x.initial);
    for (Modify::Clause& clause : x.clauses) {
      for (Modify::Action& action : clause.actions) {
        if (action.kind == Modify::Action::Kind::emit) prune(action.values);
      }
    }
  }
  void operator()(Open& x) const { Pruner{graph, properties, properties}.prune(x.values); }
  void operator()(Close& x) const { Pruner{graph, properties, properties}.prune(x.values); }
  /// Leaving an operator whole is always right.
  template <class Other>
  void operator()(Other& /*x*/) const {}
};

/// The assignments to registers, properties and held rows, which need their column to exist.
std::vector<Assignment> stored_assignments(const Op& op) {
  std::vector<Assignment> all;
  const auto add = [&](const std::vector<Assignment>& more) { all.insert(all.end(), more.begin(), more.end()); };
  if (const auto* hold = std::get_if<Hold>(&op)) add(hold->refresh);
  if (const auto* open = std::get_if<Open>(&op)) add(open->values);
  if (const auto* close = std::get_if<Close>(&op)) add(close->values);
  if (const auto* match = std::get_if<Match>(&op)) {
    for (const MatchVariable& variable : match->variables) add(variable.captures);
  }
  if (const auto* pattern = std::get_if<Pattern>(&op)) {
    for (const Term& term : pattern->terms) {
      if (const auto* event = std::get_if<term::Event>(&term.kind)) add(event->captures);
      if (const auto* until = std::get_if<term::Until>(&term.kind)) add(until->collect);
    }
  }
  return all;
}

/// Every column that an operator mentions, but for those it only computes for its output.
ColumnSet columns_used(const Graph& graph, const Op& op) {
  ColumnSet used = columns_read(graph, exprs_of(op));
  for (const Assignment& assignment : stored_assignments(op)) used.insert(assignment.column);
  if (const auto* sink = std::get_if<Sink>(&op)) {
    for (const Field& field : sink->fields) used.insert(field.column);
  } else if (const auto* join = std::get_if<Join>(&op)) {
    for (const Join::Side& side : join->sides) {
      if (side.serial) used.insert(*side.serial);
    }
  } else if (const auto* match = std::get_if<Match>(&op); match != nullptr && match->serial) {
    used.insert(*match->serial);
  } else if (const auto* snapshot = std::get_if<Snapshot>(&op)) {
    used.insert(snapshot->serials.begin(), snapshot->serials.end());
  }
  return used;
}

bool is_root(const Graph& graph, const Op& op) {
  const auto* pace = std::get_if<Pace>(&op);
  return is_one_of<Source, Sink, Send, Receive, SetVariables, Open, Close>(op) ||
         (pace != nullptr && pace->when && !pace->when->then.empty()) || effects_of(graph, op).impure;
}

/// Grows the live sets from the roots until nothing changes, since streams can form cycles.
class Search {
 public:
  explicit Search(const Graph& graph)
      : graph_(graph),
        found_{Table<NodeId, bool>(graph.nodes.size()), Table<NodeId, ColumnSet>(graph.nodes.size()),
               Table<NodeId, ColumnSet>(graph.nodes.size()), Table<NodeId, Op>(graph.nodes.size())},
        inside_(graph.nodes.size()) {
    for (const Context& context : graph.contexts) {
      all_properties_.insert(context.properties.begin(), context.properties.end());
      found_.properties.insert(context.keys.begin(), context.keys.end());
    }
    for (const Variable& variable : graph.variables) use_properties(ir::columns_read(graph, variable.initial));
    for (const NodeId id : graph.nodes.ids()) {
      if (is_root(graph, graph[id].op)) reach(id);
      if (is_one_of<Open, Close>(graph[id].op)) setters_.push_back(id);
      if (const auto* modify = as<Modify>(graph, id)) modifiers_[modify->window].push_back(id);
    }
  }

  Liveness run() {
    while (!pending_.empty()) visit(pending_.extract(std::prev(pending_.end())).value());
    return std::move(found_);
  }

 private:
  void reach(NodeId id) {
    if (!found_.live[id]) pending_.insert(id);
    found_.live[id] = true;
  }

  /// Adds those of `columns` that are `among` the candidates to one of the sets of node `id`.
  void want(NodeId id, ColumnSet& set, const ColumnSet& columns, const Schema& among) {
    reach(id);
    for (const ColumnId column : among) {
      if (columns.contains(column) && set.insert(column).second) pending_.insert(id);
    }
  }

  void use_properties(const ColumnSet& columns) {
    for (const ColumnId column : columns) {
      if (all_properties_.contains(column) && found_.properties.insert(column).second)
        pending_.insert(setters_.begin(), setters_.end());
    }
  }

  void visit(NodeId id) {
    const Node& node = graph_[id];
    ColumnSet wanted = found_.delivered[id];
    wanted.insert(inside_[id].begin(), inside_[id].end());
    Op& op = found_.pruned[id] = node.op;
    std::visit(Pruner{graph_, wanted, found_.properties}, op);

    const Schema defined = columns_defined(graph_, op);
    ColumnSet used = columns_used(graph_, op);
    if (is_one_of<Match, Pattern, Modify>(op)) want(id, inside_[id], used, columns_defined(graph_, node.op));
    ColumnSet& taken = found_.taken[id] = used;
    for (const ColumnId column : wanted) {
      used.insert(column);
      if (!has(defined, column) || is_one_of<Modify>(op)) taken.insert(column);
    }
    for (const NodeId input : node.inputs) want(input, found_.delivered[input], taken, graph_[input].output);
    if (node.inputs.empty()) want(id, found_.delivered[id], used, node.output);
    use_properties(used);
    use_state(op, used);
    for (const NodeId modifier : modifiers_[id]) {
      if (modified_[id]) reach(modifier);
    }
  }

  void use_rows(NodeId window, const ColumnSet& columns) {
    const bool own_output = graph_[window].inputs.empty();
    want(window, own_output ? found_.delivered[window] : inside_[window], columns, stored_columns(graph_, window));
  }

  /// A window that is modified keeps all its columns.
  void use_state(const Op& op, const ColumnSet& used) {
    if (const auto* modify = std::get_if<Modify>(&op)) {
      const Schema all = stored_columns(graph_, modify->window);
      use_rows(modify->window, modified_[modify->window] ? ColumnSet(all.begin(), all.end()) : used);
    } else if (const auto* join = std::get_if<Join>(&op)) {
      for (const Join::Side& side : join->sides) {
        if (side.table) use_rows(*side.table, used);
      }
    }
    for (const ExprId id : subexpressions(graph_, exprs_of(op))) {
      const ExprKind& kind = graph_[id].kind;
      if (const auto* value = std::get_if<GroupValue>(&kind)) {
        want(value->aggregate, inside_[value->aggregate], {value->result}, {value->result});
      }
      const auto* fold = std::get_if<Fold>(&kind);
      if (const auto* rows = fold != nullptr ? std::get_if<WindowRows>(&fold->over) : nullptr) {
        use_rows(rows->window, columns_read(graph_, operands_of(kind)));
      }
    }
  }

  const Graph& graph_;
  Liveness found_;
  /// Columns that are read in a node's state: a window's rows, an aggregate's results, registers.
  Table<NodeId, ColumnSet> inside_;
  const Table<NodeId, bool> modified_ = modified_windows(graph_);
  std::map<NodeId, std::vector<NodeId>> modifiers_;
  std::vector<NodeId> setters_;
  ColumnSet all_properties_;
  std::set<NodeId> pending_;
};

}  // namespace

Liveness liveness_of(const Graph& graph) { return Search(graph).run(); }

}  // namespace eplc::optimizer
