// Arithmetic, logic, comparisons, `like`, `in` and `between`.
#include <algorithm>

#include "frontend/binder/rows.h"
#include "ir/walk.h"

namespace eplc::frontend {
namespace {

using ast::Operator;

std::string operand_of(Operator op) { return fmt::format("an operand of '{}'", ast::spell(op)); }

ExprId arithmetic(Binder& b, const Scope& scope, const ast::Expr& e, Operator op, Function function) {
  std::vector<ExprId> operands;
  for (const ast::Expr& operand : e.operands) {
    const Value value = bind(b, scope, operand);
    if (op == Operator::add && value.is(ir::kString)) {
      refuse(operand.where, "an operand of '+' must be a number, but this is a string", "join strings with ||");
    }
    operands.push_back(as_number(b, value, operand.where, operand_of(op)));
  }
  // `-x` is `-1 * x`, so it too makes a double of a float.
  const ir::Type other = op == Operator::negate ? ir::kInt : b.type(operands.back());
  const ir::Type type = op == Operator::divide ? ir::kDouble : promoted(b.type(operands.front()), other);
  for (ExprId& operand : operands) operand = b.cast(operand, type);
  return b.apply(function, std::move(operands));
}

ExprId uniform(Binder& b, const Scope& scope, const ast::Expr& e, Operator op, Function function, ir::Type type) {
  std::vector<ExprId> operands;
  operands.reserve(e.operands.size());
  for (const ast::Expr& operand : e.operands) operands.push_back(bind_as(b, scope, operand, type, operand_of(op)));
  return b.apply(function, std::move(operands));
}

ExprId bitwise(Binder& b, const Scope& scope, const ast::Expr& e, Operator op, Function function) {
  std::vector<Value> operands = bind_all(b, scope, e.operands);
  unify(b, operands, "combine the bits of");
  if (!operands[0].is_integer() && !operands[0].is(ir::kBoolean)) {
    refuse(e.where,
           fmt::format("{} must be an integer or a boolean, but this is {}", operand_of(op), describe(operands[0])),
           "convert it with cast(..., long)");
  }
  return b.apply(function, {operands[0].id, operands[1].id});
}

ExprId comparison(Binder& b, const Scope& scope, const ast::Expr& e, Operator op) {
  const std::vector<Value> operands = bind_all(b, scope, e.operands);
  if ((op == Operator::equal || op == Operator::not_equal) && (operands[0].is_null() || operands[1].is_null())) {
    b.diagnostics.warning(e.where, fmt::format("'{} null' is never true", ast::spell(op)),
                          op == Operator::equal ? "write 'is null'" : "write 'is not null'");
  }
  return compare(b, op, operands[0], operands[1]);
}

/// Esper matches a number as its text.
ExprId matched_text(Binder& b, const Scope& scope, const ast::Expr& e, std::string_view role) {
  const Value value = bind(b, scope, e);
  return value.is_number() ? b.cast(value.id, ir::kString) : as_type(b, value, ir::kString, e.where, role);
}

ExprId like(Binder& b, const Scope& scope, const ast::Expr& e) {
  const std::string role = operand_of(Operator::like);
  const ExprId text = matched_text(b, scope, e.operands[0], role);
  const ExprId pattern = bind_as(b, scope, e.operands[1], ir::kString, role);
  const ExprId escape = e.operands.size() > 2 ? bind_as(b, scope, e.operands[2], ir::kString, role) : b.string("\\");
  return b.test(Function::like, {text, pattern, escape});
}

ExprId regexp(Binder& b, const Scope& scope, const ast::Expr& e) {
  return b.test(Function::regexp, {matched_text(b, scope, e.operands[0], operand_of(Operator::regexp)),
                                   bind_regexp(b, scope, e.operands[1])});
}

ExprId operation(Binder& b, const Scope& scope, const ast::Expr& e, Operator op) {
  switch (op) {
      // clang-format off
    case Operator::logical_or: return uniform(b, scope, e, op, Function::logical_or, ir::kBoolean);
    case Operator::logical_and: return uniform(b, scope, e, op, Function::logical_and, ir::kBoolean);
    case Operator::logical_not: return uniform(b, scope, e, op, Function::logical_not, ir::kBoolean);
    case Operator::concat: return uniform(b, scope, e, op, Function::concat, ir::kString);
    case Operator::bit_and: return bitwise(b, scope, e, op, Function::bit_and);
    case Operator::bit_or: return bitwise(b, scope, e, op, Function::bit_or);
    case Operator::bit_xor: return bitwise(b, scope, e, op, Function::bit_xor);
    case Operator::equal: case Operator::not_equal: case Operator::is: case Operator::is_not:
    case Operator::less: case Operator::less_equal: case Operator::greater: case Operator::greater_equal:
      return comparison(b, scope, e, op);
    case Operator::like: return like(b, scope, e);
    case Operator::not_like: return b.negation(like(b, scope, e));
    case Operator::regexp: return regexp(b, scope, e);
    case Operator::not_regexp: return b.negation(regexp(b, scope, e));
    case Operator::add: return arithmetic(b, scope, e, op, Function::add);
    case Operator::subtract: return arithmetic(b, scope, e, op, Function::subtract);
    case Operator::multiply: return arithmetic(b, scope, e, op, Function::multiply);
    case Operator::divide: return arithmetic(b, scope, e, op, Function::divide);
    case Operator::remainder: return arithmetic(b, scope, e, op, Function::remainder);
    case Operator::negate: return arithmetic(b, scope, e, op, Function::negate);
      // clang-format on
  }
  throw ir::Bug("unknown operator");
}

Function comparing(Operator op) {
  static const std::map<Operator, Function> kFunctions{{Operator::equal, Function::equal},
                                                       {Operator::not_equal, Function::not_equal},
                                                       {Operator::is, Function::same},
                                                       {Operator::less, Function::less},
                                                       {Operator::less_equal, Function::less_equal},
                                                       {Operator::greater, Function::greater},
                                                       {Operator::greater_equal, Function::greater_equal}};
  return kFunctions.at(op);
}

/// Events are equal if all their fields are the same.
ExprId compare_events(Binder& b, Operator op, const Value& left, const Value& right) {
  const ExprId same =
      b.all(exprs_of(zip(b, left, right, [&](ExprId x, ExprId y) { return b.test(Function::same, {x, y}); })));
  if (op == Operator::is) return same;
  return b.only_if(b.all({b.is_present(left.id), b.is_present(right.id)}),
                   op == Operator::equal ? same : b.negation(same));
}

ExprId quantify(Binder& b, const ast::expr::Quantified& test, const std::vector<ExprId>& outcomes) {
  if (test.all) return b.all(outcomes);
  if (!skips_nulls(test) || outcomes.size() == 1) return b.any(outcomes);
  return b.only_if(b.is_present(b.apply(Function::coalesce, outcomes)), b.test(Function::is_true, {b.any(outcomes)}));
}

ExprId quantify_over_list(Binder& b, const ast::expr::Quantified& test, const Value& left, const Value& list) {
  const Rows rows = rows_of_list(b, list);
  const ExprId outcome = compare(b, test.op, left, rows.element);
  const auto some = [&](ExprId filter) { return b.test(Function::greater, {count_rows(b, rows, filter), b.int64(0)}); };
  ExprId is_open = some(b.is_null(outcome));
  if (skips_nulls(test)) is_open = b.all({is_open, b.negation(some(b.is_present(outcome)))});
  return b.apply(Function::choose, {some(test.all ? b.negation(outcome) : outcome), b.boolean(!test.all), is_open,
                                    b.null(ir::kBoolean), b.boolean(test.all)});
}

}  // namespace

Value bind_operation(Binder& b, const Scope& scope, const ast::Expr& e, Operator op) {
  return plain(b, operation(b, scope, e, op));
}

ExprId compare(Binder& b, Operator op, const Value& left, const Value& right) {
  if (op == Operator::is_not) return b.negation(compare(b, Operator::is, left, right));
  if (op == Operator::is && (left.is_null() || right.is_null())) return b.is_null(left.is_null() ? right.id : left.id);
  std::vector<Value> both{left, right};
  unify(b, both, "compare");
  const bool needs_order = op != Operator::equal && op != Operator::not_equal && op != Operator::is;
  if (needs_order && !both[0].is_number() && !both[0].is(ir::kString) && !both[0].is_null()) {
    refuse(b.here, fmt::format("{} must be a number or a string, but this is {}", operand_of(op), describe(both[0])),
           "use a field or an element that is one");
  }
  if (both[0].is_event()) return compare_events(b, op, both[0], both[1]);
  return b.test(comparing(op), {both[0].id, both[1].id});
}

ExprId with_null_safe_equalities(Binder& b, ExprId condition, const std::function<bool(ExprId, ExprId)>& applies) {
  std::vector<ExprId> parts = ir::conjuncts(b.graph, condition);
  for (ExprId& part : parts) {
    const auto* call = std::get_if<ir::Call>(&b.graph[part].kind);
    if (call && call->function == Function::equal && applies(call->arguments[0], call->arguments[1]))
      part = b.test(Function::same, call->arguments);
  }
  return b.all(std::move(parts));
}

bool skips_nulls(const ast::expr::Quantified& test) {
  return !test.all && test.op != Operator::equal && test.op != Operator::not_equal;
}

Value bind_quantified(Binder& b, const Scope& scope, const ast::Expr& e, const ast::expr::Quantified& test) {
  Assignments lets;
  const Value left = map(b, bind(b, scope, e.operands[0]), [&](ExprId id) { return b.share(id, lets); });
  if (const auto* subquery = e.operands[1].as<ast::expr::Subquery>(); subquery && e.operands.size() == 2) {
    return plain(b, b.with(lets, bind_quantified_subquery(b, scope, left, test, *subquery->select)));
  }
  std::vector<Value> scalars{left};
  std::vector<ExprId> outcomes;
  for (const Value& candidate : bind_all(b, scope, Arguments(e.operands).subspan(1))) {
    if (candidate.type.list && !left.type.list) {
      outcomes.push_back(quantify_over_list(b, test, left, candidate));
    } else {
      scalars.push_back(candidate);
    }
  }
  unify(b, scalars, "compare");
  for (std::size_t i = 1; i < scalars.size(); ++i) outcomes.push_back(compare(b, test.op, scalars[0], scalars[i]));
  return plain(b, b.with(lets, quantify(b, test, outcomes)));
}

// False on any null, also with `not`. Bounds that are the wrong way round are swapped.
Value bind_between(Binder& b, const Scope& scope, const ast::Expr& e, const ast::expr::Between& range) {
  std::vector<Value> operands = bind_all(b, scope, e.operands);
  unify(b, operands, "compare");
  Assignments lets;
  for (Value& operand : operands) operand.id = b.share(operand.id, lets);
  const auto within = [&](const Value& low, const Value& high) {
    return b.all({compare(b, range.low_open ? Operator::greater : Operator::greater_equal, operands[0], low),
                  compare(b, range.high_open ? Operator::less : Operator::less_equal, operands[0], high)});
  };
  const auto low = b.constant_number(operands[1].id);
  const auto high = b.constant_number(operands[2].id);
  std::vector<ExprId> orders;
  if (!low || !high || *low <= *high) orders.push_back(within(operands[1], operands[2]));
  if (!low || !high || *low >= *high) orders.push_back(within(operands[2], operands[1]));
  std::vector<ExprId> conditions{range.negated ? b.negation(b.any(orders)) : b.any(orders)};
  if (range.negated && !(low && high)) {
    for (const Value& operand : operands) conditions.push_back(b.is_present(operand.id));
  }
  return plain(b, b.with(lets, b.test(Function::is_true, {b.all(std::move(conditions))})));
}

}  // namespace eplc::frontend
