#include "optimizer/expressions.h"

#include <algorithm>
#include <bit>
#include <set>

#include "ir/analysis.h"

namespace eplc::optimizer {

using namespace ir;

namespace {

/// Unlike `==`, it tells 0.0 from -0.0.
bool identical(const Value& a, const Value& b) {
  const auto* x = std::get_if<double>(&a);
  const auto* y = std::get_if<double>(&b);
  return x != nullptr && y != nullptr ? std::bit_cast<std::uint64_t>(*x) == std::bit_cast<std::uint64_t>(*y) : a == b;
}

/// Operands are shared, so a pair that was `met` before is not compared again.
bool alike_unless_met(const Graph& graph, ExprId a, ExprId b, std::set<std::pair<ExprId, ExprId>>& met) {
  if (a == b || !met.emplace(a, b).second) return true;
  if (graph[a].type != graph[b].type || graph[a].kind.index() != graph[b].kind.index()) return false;
  if (const auto value = as_literal(graph, a)) return identical(*value, *as_literal(graph, b));
  if (const auto column = as_column(graph, a)) return column == as_column(graph, b);
  const auto x = as_call(graph, a);
  const auto y = as_call(graph, b);
  return x && x->function == y->function && std::ranges::equal(x->arguments, y->arguments, [&](ExprId p, ExprId q) {
           return alike_unless_met(graph, p, q, met);
         });
}

bool is_noticed(const Graph& graph, const Expr& expr) {
  if (const auto* call = std::get_if<Call>(&expr.kind)) return info_of(graph, *call, expr.type).can_fail;
  const auto* call = std::get_if<HostCall>(&expr.kind);
  if (call == nullptr) return false;
  const HostFunction& function = graph.host_functions[call->function];
  return !function.pure || (function.needs.exceptions && !function.op);
}

}  // namespace

ExprId make_literal(Graph& graph, Value value, Type type, Span where) {
  return graph.exprs.add({Literal{std::move(value)}, type, where});
}

ExprId make_column(Graph& graph, ColumnId column, Span where) {
  return graph.exprs.add({ColumnRef{column}, graph[column].type, where});
}

ExprId make_call(Graph& graph, Function function, std::vector<ExprId> operands, Type type) {
  const Span where = graph[operands.front()].where;
  return graph.exprs.add({Call{function, std::move(operands)}, type, where});
}

std::optional<ExprId> make_conjunction(Graph& graph, const std::vector<ExprId>& conditions) {
  if (conditions.empty()) return std::nullopt;
  return conditions.size() == 1 ? conditions.front() : make_call(graph, Function::logical_and, conditions, kBoolean);
}

std::optional<Value> as_literal(const Graph& graph, ExprId id) {
  const auto* literal = std::get_if<Literal>(&graph[id].kind);
  return literal != nullptr ? std::optional(literal->value) : std::nullopt;
}

std::optional<ColumnId> as_column(const Graph& graph, ExprId id) {
  const auto* read = std::get_if<ColumnRef>(&graph[id].kind);
  return read != nullptr ? std::optional(read->column) : std::nullopt;
}

std::optional<Call> as_call(const Graph& graph, ExprId id) {
  const auto* call = std::get_if<Call>(&graph[id].kind);
  return call != nullptr ? std::optional(*call) : std::nullopt;
}

bool is_call(const Graph& graph, ExprId id, Function function) {
  const auto* call = std::get_if<Call>(&graph[id].kind);
  return call != nullptr && call->function == function;
}

FunctionInfo info_of(const Graph& graph, const Call& call, Type result) {
  std::vector<Type> types;
  types.reserve(call.arguments.size());
  for (const ExprId argument : call.arguments) types.push_back(graph[argument].type);
  return info(call.function, types, result);
}

std::vector<ExprId> requirements(const Graph& graph, ExprId condition) {
  if (!is_call(graph, condition, Function::logical_and) && !is_call(graph, condition, Function::is_true))
    return {condition};
  std::vector<ExprId> all;
  for (const ExprId operand : operands_of(graph[condition].kind)) {
    std::ranges::copy(requirements(graph, operand), std::back_inserter(all));
  }
  return all;
}

bool alike(const Graph& graph, ExprId a, ExprId b) {
  std::set<std::pair<ExprId, ExprId>> met;
  return alike_unless_met(graph, a, b, met);
}

bool must_evaluate(const Graph& graph, const std::vector<ExprId>& roots) {
  return std::ranges::any_of(subexpressions(graph, roots), [&](ExprId id) { return is_noticed(graph, graph[id]); });
}

bool can_move(const Graph& graph, const std::vector<ExprId>& roots) {
  return effects_of(graph, roots).deterministic() && !must_evaluate(graph, roots);
}

ColumnSet columns_read(const Graph& graph, const std::vector<ExprId>& roots) {
  ColumnSet columns;
  for (const ExprId root : roots) columns.merge(ir::columns_read(graph, root));
  return columns;
}

ExprId substitute(Graph& graph, ExprId root, const Definitions& definitions) {
  return rewrite(graph, root, [&](ExprId id) {
    const auto column = as_column(graph, id);
    return column && definitions.contains(*column) ? definitions.at(*column) : id;
  });
}

void rewrite_all(Graph& graph, const std::function<ExprId(ExprId)>& change) {
  for (Node& node : graph.nodes) {
    for_each_expr(node.op, [&](ExprId& root) { root = rewrite(graph, root, change); });
  }
}

}  // namespace eplc::optimizer
