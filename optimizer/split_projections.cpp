#include <algorithm>

#include "optimizer/expressions.h"
#include "optimizer/graph_edit.h"
#include "optimizer/rewrites.h"

namespace eplc::optimizer {

using namespace ir;

namespace {

/// What an expression costs a small device, or whether it can run there at all.
enum class Weight : std::uint8_t { single_precision, double_precision, library };

Weight own_weight(const Graph& graph, const Expr& expr) {
  if (std::holds_alternative<HostCall>(expr.kind)) return Weight::library;
  const auto* call = std::get_if<Call>(&expr.kind);
  if (call == nullptr) return Weight::single_precision;
  const FunctionInfo function = info_of(graph, *call, expr.type);
  if (function.transcendental || call->function == Function::sqrt || function.needs.regexp ||
      function.needs.operating_system) {
    return Weight::library;
  }
  const bool doubles = expr.type == kDouble ||
                       std::ranges::any_of(call->arguments, [&](ExprId id) { return graph[id].type == kDouble; });
  return doubles ? Weight::double_precision : Weight::single_precision;
}

/// A guess for text, which is enough to tell whether a row gets narrower.
std::size_t bytes_of(Type type) {
  if (type == kBoolean || type == kByte) return 1;
  if (type == kShort) return 2;
  if (type == kInt || type == kFloat) return 4;
  return is_view(type) ? 16 : 8;
}

std::size_t bytes_of(const Graph& graph, const Schema& schema) {
  std::size_t bytes = 0;
  for (const ColumnId column : schema) bytes += bytes_of(graph[column].type);
  return bytes;
}

/// A projection as two: `first` computes the largest parts that are lighter than the whole.
class Split {
 public:
  Split(Graph& graph, const Project& whole) : graph_(graph) {
    for (const ExprId id : subexpressions(graph, exprs_of(whole))) {
      Weight& weight = weights_[id] = own_weight(graph, graph[id]);
      for (const ExprId operand : operands_of(graph[id].kind)) weight = std::max(weight, weights_.at(operand));
      heaviest_ = std::max(heaviest_, weight);
    }
    for (const auto& [column, value] : whole.columns) second.columns.push_back({column, remainder_of(value, column)});
  }

  Project first;
  Project second;

 private:
  /// A cast stays with its heavier user, since it mostly widens.
  bool goes_first(ExprId id) const {
    return weights_.at(id) < heaviest_ && as_call(graph_, id) && !is_call(graph_, id, Function::cast) &&
           can_move(graph_, {id});
  }

  /// It looks into calls only: the other expressions bind columns of their own.
  ExprId remainder_of(ExprId id, ColumnId whole) {
    if (remainders_.contains(id)) return remainders_.at(id);
    Expr expr = graph_[id];
    if (goes_first(id)) {
      first.columns.push_back({graph_.columns.add({graph_[whole].name + "_part", expr.type}), id});
      expr.kind = ColumnRef{first.columns.back().column};
    } else if (std::holds_alternative<Call>(expr.kind) || std::holds_alternative<HostCall>(expr.kind)) {
      for_each_operand(expr.kind, [&](ExprId& operand) { operand = remainder_of(operand, whole); });
    }
    return remainders_[id] = graph_.exprs.add(std::move(expr));
  }

  Graph& graph_;
  std::map<ExprId, Weight> weights_;
  Weight heaviest_ = Weight::single_precision;
  std::map<ExprId, ExprId> remainders_;
};

/// What the second projection reads or passes on.
Schema between(const Graph& graph, const Node& node, const Split& split) {
  const ColumnSet read = columns_read(graph, exprs_of(split.second));
  const Schema defined = columns_defined(graph, split.second);
  Schema schema = graph[node.inputs.front()].output;
  std::erase_if(schema, [&](ColumnId column) {
    return !read.contains(column) && (!has(node.output, column) || has(defined, column));
  });
  for (const Assignment& part : split.first.columns) schema.push_back(part.column);
  return schema;
}

}  // namespace

Graph split_projections(Graph graph) {
  GraphEdit edit(graph);
  for (const NodeId id : graph.nodes.ids()) {
    const Node node = graph[id];
    const auto* project = std::get_if<Project>(&node.op);
    if (project == nullptr) continue;
    const Split split(graph, *project);
    const Schema schema = between(graph, node, split);
    if (split.first.columns.empty() || bytes_of(graph, schema) >= bytes_of(graph, graph[node.inputs.front()].output))
      continue;
    edit.insert_before(id, 0, split.first, schema, node.where);
    graph.nodes[id].op = split.second;
  }
  return edit.finish();
}

}  // namespace eplc::optimizer
