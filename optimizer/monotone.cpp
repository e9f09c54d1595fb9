#include "optimizer/monotone.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "ir/analysis.h"
#include "optimizer/evaluate.h"
#include "optimizer/expressions.h"
#include "optimizer/value_range.h"
#include "runtime/core/compare.h"

namespace eplc::optimizer {

using namespace ir;

namespace {

// A set of numbers is an interval of ranks: integers that order every value of a type but NaN, -0.0 just below 0.0.
// No step turns NaN into a number and no comparison but `!=` holds for it, so it is never in a set.
using Ranks = std::optional<ValueRange>;

std::int64_t rank_of(const Value& value, Type type) {
  if (is_integer(type)) return std::get<std::int64_t>(value);
  const double number = std::get<double>(value);
  return type == kFloat ? core::rank_of(static_cast<float>(number)) : core::rank_of(number);
}

Value value_at(std::int64_t rank, Type type) {
  if (is_integer(type)) return rank;
  if (type == kDouble) return std::bit_cast<double>(rank < 0 ? rank ^ INT64_MAX : rank);
  return std::bit_cast<float>(static_cast<std::int32_t>(rank < 0 ? rank ^ INT32_MAX : rank));
}

ValueRange all_ranks(Type type) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  return is_integer(type) ? *range_of(type) : ValueRange{rank_of(-kInfinity, type), rank_of(kInfinity, type)};
}

/// The part of `domain` on which `holds`, which changes its answer at most once. By bisection.
template <class Predicate>
Ranks part_where(Ranks domain, Predicate holds) {
  if (!domain) return domain;
  const bool at_low = holds(domain->low);
  if (at_low == holds(domain->high)) return at_low ? domain : std::nullopt;
  auto [low, high] = *domain;
  while (low + 1 < high) {
    const std::int64_t middle = std::midpoint(low, high);
    (holds(middle) == at_low ? low : high) = middle;
  }
  return at_low ? ValueRange{domain->low, low} : ValueRange{high, domain->high};
}

/// A call with one operand that varies, at `position`; any other is a literal.
struct Step {
  Call call;
  Type result;
  std::size_t position;

  ExprId operand() const { return call.arguments[position]; }

  Value at(const Graph& graph, std::int64_t rank) const {
    std::vector<Constant> operands;
    for (const ExprId argument : call.arguments) {
      const Type type = graph[argument].type;
      operands.push_back({argument == operand() ? value_at(rank, type) : *as_literal(graph, argument), type});
    }
    return evaluate(call.function, operands, result).value();
  }
};

std::optional<double> floating_literal(const Graph& graph, ExprId id) {
  const auto value = as_literal(graph, id);
  return value && std::holds_alternative<double>(*value) ? std::optional(std::get<double>(*value)) : std::nullopt;
}

bool is_among(Function function, std::initializer_list<Function> functions) {
  return std::ranges::find(functions, function) != functions.end();
}

std::optional<Step> as_step(const Graph& graph, ExprId id) {
  using enum Function;
  const auto call = as_call(graph, id);
  if (!call || !is_floating(graph[id].type)) return std::nullopt;
  if (is_among(call->function, {cast, sqrt, negate, floor, ceil, rint, to_radians, to_degrees})) {
    return is_number(graph[call->arguments[0]].type) ? std::optional(Step{*call, graph[id].type, 0}) : std::nullopt;
  }
  if (!is_among(call->function, {add, subtract, multiply, divide})) return std::nullopt;
  const std::size_t position = as_literal(graph, call->arguments[1]) || call->function == divide ? 0 : 1;
  const auto constant = floating_literal(graph, call->arguments[1 - position]);
  // With zero or infinity, some number would give NaN.
  if (!constant || !std::isfinite(*constant) || *constant == 0) return std::nullopt;
  return Step{*call, graph[id].type, position};
}

/// A comparison of a floating value with a constant that is not NaN.
std::optional<Step> as_comparison(const Graph& graph, ExprId id) {
  using enum Function;
  const auto call = as_call(graph, id);
  if (!call || !is_among(call->function, {equal, not_equal, less, less_equal, greater, greater_equal}))
    return std::nullopt;
  const std::size_t position = as_literal(graph, call->arguments[1]) ? 0 : 1;
  const auto constant = floating_literal(graph, call->arguments[1 - position]);
  return constant && !std::isnan(*constant) ? std::optional(Step{*call, kBoolean, position}) : std::nullopt;
}

/// The values for which a comparison holds; for `!=`, those for which it does not.
Ranks accepted_by(const Graph& graph, const Step& comparison) {
  const Type type = graph[comparison.operand()].type;
  if (is_among(comparison.call.function, {Function::equal, Function::not_equal})) {
    const std::int64_t rank = rank_of(*as_literal(graph, comparison.call.arguments[1 - comparison.position]), type);
    return ValueRange{rank, rank};
  }
  return part_where(all_ranks(type), [&](std::int64_t rank) { return comparison.at(graph, rank) == Value{true}; });
}

/// The operands for which a step gives one of `results`.
Ranks preimage(const Graph& graph, const Step& step, Ranks results) {
  if (!results) return results;
  ValueRange domain = all_ranks(graph[step.operand()].type);
  if (step.call.function == Function::sqrt) domain.low = rank_of(-0.0, kDouble);
  const auto result = [&](std::int64_t rank) { return rank_of(step.at(graph, rank), step.result); };
  const Ranks high_enough = part_where(domain, [&](std::int64_t rank) { return result(rank) >= results->low; });
  return part_where(high_enough, [&](std::int64_t rank) { return result(rank) <= results->high; });
}

/// `base >= low and base <= high`, less a bound that always holds. Null stays null, and NaN is outside.
ExprId is_within(Graph& graph, ExprId base, Ranks ranks) {
  const Type type = graph[base].type;
  const ValueRange possible = range_of(graph, base).value_or(all_ranks(type));
  const auto bound = [&](Function function, ExprId operand, std::int64_t rank) {
    return make_call(graph, function, {operand, make_literal(graph, value_at(rank, type), type, graph[base].where)},
                     kBoolean);
  };
  if (!ranks) return bound(Function::less, base, all_ranks(type).low);
  if (ranks->high >= possible.high) return bound(Function::greater_equal, base, ranks->low);
  if (ranks->low <= possible.low) return bound(Function::less_equal, base, ranks->high);
  const auto both = [&](ExprId x) {
    return *make_conjunction(
        graph, {bound(Function::greater_equal, x, ranks->low), bound(Function::less_equal, x, ranks->high)});
  };
  if (as_column(graph, base)) return both(base);
  const ColumnId name = graph.columns.add({"compared", type});
  const ExprId body = both(make_column(graph, name, graph[base].where));
  return graph.exprs.add({Let{name, base, body}, kBoolean, graph[base].where});
}

/// No `<=` or `>=` tells -0.0 from 0.0.
bool splits_zeros(Ranks ranks, Type type) {
  return ranks && is_floating(type) && (ranks->low == rank_of(0.0, type) || ranks->high == rank_of(-0.0, type));
}

}  // namespace

ExprId chain_base(const Graph& graph, ExprId expr) {
  while (const auto step = as_step(graph, expr)) expr = step->operand();
  return expr;
}

bool is_costly_chain(const Graph& graph, ExprId expr) {
  for (auto step = as_step(graph, expr); step; step = as_step(graph, step->operand())) {
    if (is_among(step->call.function, {Function::cast, Function::sqrt})) return true;
  }
  return false;
}

ExprId compare_base(Graph& graph, ExprId expr) {
  if (const auto test = as_call(graph, expr); test && test->function == Function::is_null) {
    const ExprId base = chain_base(graph, test->arguments[0]);
    return base == test->arguments[0] ? expr : make_call(graph, Function::is_null, {base}, kBoolean);
  }
  const auto comparison = as_comparison(graph, expr);
  if (!comparison || !is_costly_chain(graph, comparison->operand())) return expr;
  Ranks ranks = accepted_by(graph, *comparison);
  ExprId base = comparison->operand();
  for (; const auto step = as_step(graph, base); base = step->operand()) ranks = preimage(graph, *step, ranks);
  if (splits_zeros(ranks, graph[base].type)) return expr;
  const ExprId within = is_within(graph, base, ranks);
  return comparison->call.function == Function::not_equal ? make_call(graph, Function::logical_not, {within}, kBoolean)
                                                          : within;
}

std::optional<ExprId> without_column(Graph& graph, ExprId condition, ColumnId column, ExprId definition) {
  if (!ir::columns_read(graph, condition).contains(column)) return condition;
  if (!effects_of(graph, {condition}).nodes.empty()) return std::nullopt;
  const ExprId result = rewrite(graph, substitute(graph, condition, {{column, definition}}),
                                [&](ExprId id) { return compare_base(graph, id); });
  const std::vector<ExprId> parts = subexpressions(graph, {result});
  const bool remains = !as_column(graph, definition) && std::ranges::find(parts, definition) != parts.end();
  return remains ? std::nullopt : std::optional(result);
}

}  // namespace eplc::optimizer
