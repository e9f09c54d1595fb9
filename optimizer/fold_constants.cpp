#include <algorithm>

#include "optimizer/evaluate.h"
#include "optimizer/expressions.h"
#include "optimizer/rewrites.h"
#include "optimizer/value_range.h"

namespace eplc::optimizer {

using namespace ir;

namespace {

/// Whether a floating value is sure not to be -0.0 or -Infinity, the two for which `pow(x, 0.5)` is not `sqrt(x)`.
bool has_plain_root(const Graph& graph, ExprId root) {
  std::set<ExprId> plain;
  for (const ExprId id : subexpressions(graph, {root})) {
    const auto call = as_call(graph, id);
    if (!call || call->arguments.empty()) continue;
    const ExprId a = call->arguments.front();
    const ExprId b = call->arguments.back();
    const bool widened = call->function == Function::cast && graph[id].type == kDouble &&
                         (is_integer(graph[a].type) || plain.contains(a));
    const bool square = call->function == Function::multiply && alike(graph, a, b);
    const bool sum = call->function == Function::add && plain.contains(a) && plain.contains(b);
    if (widened || square || sum || call->function == Function::abs) plain.insert(id);
  }
  return plain.contains(root);
}

/// Simplifies one expression whose operands are simple already.
class Simplifier {
 public:
  explicit Simplifier(Graph& graph) : graph_(graph) {}

  ExprId operator()(ExprId id) {
    const Expr expr = graph_[id];
    if (const auto* let = std::get_if<Let>(&expr.kind)) return simplify(id, *let);
    const auto* call = std::get_if<Call>(&expr.kind);
    if (call == nullptr) return id;
    if (const auto value = constant_value(*call, expr.type)) return make_literal(graph_, *value, expr.type, expr.where);
    return simplify(id, *call);
  }

 private:
  bool is(ExprId id, const Value& value) const { return as_literal(graph_, id) == value; }

  std::optional<Value> constant_value(const Call& call, Type type) const {
    std::vector<Constant> operands;
    for (const ExprId argument : call.arguments) {
      const auto value = as_literal(graph_, argument);
      if (!value) return std::nullopt;
      operands.push_back({*value, graph_[argument].type});
    }
    return evaluate(call.function, operands, type);
  }

  /// A column is put in its name's place only where no window's row could hide it.
  ExprId simplify(ExprId id, const Let& let) {
    const bool plain = as_literal(graph_, let.value) || (as_column(graph_, let.value) && can_move(graph_, {let.body}));
    return plain ? rewrite(graph_, substitute(graph_, let.body, {{let.column, let.value}}), *this) : id;
  }

  ExprId simplify(ExprId id, const Call& call) {
    const Function function = call.function;
    if (function == Function::logical_and) return connective(id, call, false);
    if (function == Function::logical_or) return connective(id, call, true);
    if (function == Function::choose) return choice(id, call.arguments);
    if (function == Function::coalesce) return first_present(id, call.arguments);
    if (function == Function::pow) return power(id, call.arguments[0], call.arguments[1]);
    if (function == Function::cast && graph_[call.arguments[0]].type == graph_[id].type) return call.arguments[0];
    if (function == Function::remainder && is_nonzero(call.arguments[1]))
      return recall(id, Function::remainder_nonzero, call.arguments);
    return id;
  }

  bool is_nonzero(ExprId id) const {
    const auto range = range_of(graph_, id);
    return range && !range->contains({0, 0});
  }

  /// Another call with the type and span of `id`.
  ExprId recall(ExprId id, Function function, std::vector<ExprId> operands) {
    return graph_.exprs.add({Call{function, std::move(operands)}, graph_[id].type, graph_[id].where});
  }

  /// The same function of fewer operands; of one, that operand.
  ExprId keeping(ExprId id, std::vector<ExprId> operands) {
    const Call call = *as_call(graph_, id);
    if (operands.size() == 1) return operands.front();
    return operands == call.arguments ? id : recall(id, call.function, std::move(operands));
  }

  ExprId connective(ExprId id, const Call& call, bool decisive) {
    std::vector<ExprId> kept;
    for (const ExprId operand : call.arguments) {
      if (is(operand, decisive) && !must_evaluate(graph_, kept)) return operand;
      if (!is(operand, !decisive)) kept.push_back(operand);
      if (is(operand, decisive)) break;
    }
    return keeping(id, kept);
  }

  ExprId choice(ExprId id, const std::vector<ExprId>& operands) {
    std::vector<ExprId> kept;
    std::size_t at = 0;
    for (; at + 1 < operands.size() && !is(operands[at], true); at += 2) {
      if (!as_literal(graph_, operands[at])) kept.insert(kept.end(), {operands[at], operands[at + 1]});
    }
    kept.push_back(operands[std::min(at + 1, operands.size() - 1)]);
    return keeping(id, kept);
  }

  ExprId first_present(ExprId id, const std::vector<ExprId>& operands) {
    std::vector<ExprId> kept;
    for (const ExprId operand : operands) {
      if (is(operand, Value{})) continue;
      kept.push_back(operand);
      if (as_literal(graph_, operand)) break;
    }
    return kept.empty() ? operands.front() : keeping(id, kept);
  }

  /// The runtime computes these two powers this way; saying so shows that they need no libm.
  ExprId power(ExprId id, ExprId base, ExprId exponent) {
    if (is(exponent, 0.5) && has_plain_root(graph_, base)) return recall(id, Function::sqrt, {base});
    return is(exponent, 2.0) && is_cheap(base) ? recall(id, Function::multiply, {base, base}) : id;
  }

  /// A short sum of columns and constants, so that computing it twice costs little.
  bool is_cheap(ExprId id) const {
    constexpr std::size_t kMostParts = 6;
    const std::vector<ExprId> parts = subexpressions(graph_, {id});
    return parts.size() <= kMostParts &&
           std::ranges::all_of(parts,
                               [&](ExprId part) {
                                 return as_literal(graph_, part) || as_column(graph_, part) ||
                                        is_call(graph_, part, Function::cast) || is_call(graph_, part, Function::add) ||
                                        is_call(graph_, part, Function::subtract);
                               }) &&
           can_move(graph_, {id});
  }

  Graph& graph_;
};

}  // namespace

Graph fold_constants(Graph graph) {
  const Simplifier simplify(graph);
  rewrite_all(graph, simplify);
  for (Variable& variable : graph.variables) variable.initial = rewrite(graph, variable.initial, simplify);
  for (Node& node : graph.nodes) {
    const auto* filter = std::get_if<Filter>(&node.op);
    if (filter != nullptr && as_literal(graph, filter->keep) == Value{true}) node.op = Project{};
  }
  return graph;
}

}  // namespace eplc::optimizer
