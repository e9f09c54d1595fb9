#include <algorithm>

#include "optimizer/expressions.h"
#include "optimizer/graph_edit.h"
#include "optimizer/monotone.h"
#include "optimizer/rewrites.h"

namespace eplc::optimizer {

using namespace ir;

namespace {

/// A new column for the base of a chain, and the chain over that column.
std::pair<ColumnId, ExprId> abstract_base(Graph& graph, ExprId chain, std::string name) {
  const ExprId base = chain_base(graph, chain);
  const ColumnId column = graph.columns.add({std::move(name) + "_base", graph[base].type});
  const ExprId read = make_column(graph, column, graph[base].where);
  return {column, rewrite(graph, chain, [&](ExprId id) { return id == base ? read : id; })};
}

/// A trial of sending a chain's base in place of its result. It changes no node until every use has been rewritten.
class Replacement {
 public:
  Replacement(Graph& graph, const Consumers& consumers, const std::set<NodeId>& shared)
      : graph_(graph), consumers_(consumers), shared_(shared) {}

  /// `chain` is the value of a column of `project`.
  void run(NodeId project, Assignment chain) {
    if (!define(project, chain.column, chain.value)) return;
    while (!pending_.empty()) {
      const Flow flow = pending_.back();
      pending_.pop_back();
      if (!std::ranges::all_of(consumers_[flow.producer], [&](NodeId consumer) { return receive(consumer, flow); }))
        return;
    }
    for (auto& [id, node] : changed_) graph_.nodes[id] = std::move(node);
  }

 private:
  /// An edge that carries `base` where it carried `column`, which is `definition` of it.
  struct Flow {
    NodeId producer;
    ColumnId column;
    ColumnId base;
    ExprId definition;
  };

  Node& edit(NodeId id) { return changed_.try_emplace(id, graph_[id]).first->second; }

  /// Makes a projection compute the base of `chain` in place of `column`.
  bool define(NodeId project, ColumnId column, ExprId chain) {
    if (!has(edit(project).output, column)) return false;
    const auto [base, definition] = abstract_base(graph_, chain, graph_[column].name);
    for (Assignment& assignment : std::get<Project>(edit(project).op).columns) {
      if (assignment.column == column) assignment = {base, chain_base(graph_, chain)};
    }
    pass_on({project, column, base, definition});
    return true;
  }

  void pass_on(const Flow& flow) {
    std::ranges::replace(edit(flow.producer).output, flow.column, flow.base);
    pending_.push_back(flow);
  }

  bool receive(NodeId id, const Flow& flow) {
    Node& node = edit(id);
    const bool merges =
        std::ranges::count_if(node.inputs, [&](NodeId input) { return has(graph_[input].output, flow.column); }) > 1;
    if (merges || shared_.contains(id) || is_one_of<Modify, Send>(node.op) || names(node.op, flow.column)) return false;
    if (has(node.output, flow.column) && !has(columns_defined(graph_, graph_[id].op), flow.column)) {
      pass_on({id, flow.column, flow.base, flow.definition});
    }
    if (!extend_chains(id, flow)) return false;
    bool rewritten = true;
    for_each_expr(node.op, [&](ExprId& expr) {
      const auto replaced = without_column(graph_, expr, flow.column, flow.definition);
      rewritten &= replaced.has_value();
      expr = replaced.value_or(expr);
    });
    return rewritten;
  }

  /// A projection that renames or scales the column sends the base on too.
  bool extend_chains(NodeId id, const Flow& flow) {
    const auto* project = std::get_if<Project>(&edit(id).op);
    if (project == nullptr) return true;
    return std::ranges::all_of(std::vector(project->columns), [&](const Assignment& assignment) {
      return as_column(graph_, chain_base(graph_, assignment.value)) != flow.column ||
             define(id, assignment.column, substitute(graph_, assignment.value, {{flow.column, flow.definition}}));
    });
  }

  /// Whether an operator needs the column itself, outside its expressions.
  static bool names(const Op& op, ColumnId column) {
    if (const auto* hold = std::get_if<Hold>(&op))
      return std::ranges::count(hold->refresh, column, &Assignment::column) != 0;
    const auto* sink = std::get_if<Sink>(&op);
    return sink != nullptr && std::ranges::count(sink->fields, column, &Field::column) != 0;
  }

  Graph& graph_;
  const Consumers& consumers_;
  const std::set<NodeId>& shared_;
  std::map<NodeId, Node> changed_;
  std::vector<Flow> pending_;
};

/// `x between a and b` names its operand in a `Let`, which then names the base.
ExprId name_base(Graph& graph, ExprId id) {
  const Expr expr = graph[id];
  const auto* let = std::get_if<Let>(&expr.kind);
  if (let == nullptr || !is_costly_chain(graph, let->value)) return id;
  const auto [name, definition] = abstract_base(graph, let->value, graph[let->column].name);
  const auto body = without_column(graph, let->body, let->column, definition);
  return body ? graph.exprs.add({Let{name, chain_base(graph, let->value), *body}, expr.type, expr.where}) : id;
}

}  // namespace

Graph drop_monotone_functions(Graph graph) {
  rewrite_all(graph, [&](ExprId id) { return name_base(graph, compare_base(graph, id)); });
  const Consumers consumers = consumers_of(graph);
  const std::set<NodeId> shared = shared_state(graph);
  for (const NodeId id : graph.nodes.ids()) {
    if (!is_one_of<Project>(graph[id].op)) continue;
    for (const Assignment& assignment : std::vector(as<Project>(graph, id)->columns)) {
      if (is_costly_chain(graph, assignment.value)) Replacement(graph, consumers, shared).run(id, assignment);
    }
  }
  return graph;
}

}  // namespace eplc::optimizer
