// Operators, from the loosest to the tightest.
#include <algorithm>

#include "frontend/syntax/grammar.h"
#include "frontend/text.h"

namespace eplc::frontend::parse {
namespace {

using ast::Expr;
using ast::Operator;
namespace expr = ast::expr;
using Rule = Expr (*)(Cursor&);

struct Spelling {
  std::string_view phrase;
  Operator op;
};

std::optional<Operator> accept_operator(Cursor& in, std::initializer_list<Spelling> spellings) {
  for (const auto& [phrase, op] : spellings) {
    if (in.accept(phrase)) return op;
  }
  return std::nullopt;
}

Expr binary(Cursor& in, Expr left, Operator op, Rule right) {
  const ir::Span start = left.where;
  std::vector<Expr> operands = all_of(std::move(left), right(in));
  return node(in, start, expr::Operation{op}, std::move(operands));
}

Expr left_to_right(Cursor& in, Rule tighter, std::initializer_list<Spelling> spellings) {
  Expr left = tighter(in);
  while (const auto op = accept_operator(in, spellings)) left = binary(in, std::move(left), *op, tighter);
  return left;
}

Expr prefixed(Cursor& in, Operator op, Rule rule) {
  const Cursor::Nesting nesting(in);
  const ir::Span start = in.take().where;
  return node(in, start, expr::Operation{op}, all_of(rule(in)));
}

Expr signed_operand(Cursor& in) {
  const bool signs_number = in.peek(1).kind == Token::Kind::number;
  if (in.at("-") && !signs_number) return prefixed(in, Operator::negate, signed_operand);
  if (!signs_number) in.accept("+");
  return operand(in);
}

Expr product(Cursor& in) {
  return left_to_right(in, signed_operand,
                       {{"*", Operator::multiply}, {"/", Operator::divide}, {"%", Operator::remainder}});
}

Expr sum(Cursor& in) { return left_to_right(in, product, {{"+", Operator::add}, {"-", Operator::subtract}}); }

/// The right side of a comparison, which may be `all (...)` or `any (...)`.
Expr compared(Cursor& in, Expr left, Operator op, Rule right) {
  if (!is_one_of(in.peek().key, {"all", "any", "some"}) || !in.at("(", 1))
    return binary(in, std::move(left), op, right);
  const bool all = in.take().key == "all";
  const ir::Span start = left.where;
  std::vector<Expr> operands = in.at("( select") ? all_of(subquery(in)) : in.bracketed(expression);
  if (operands.empty()) refuse(in.since(start), "there is nothing to compare with", "list some values in the brackets");
  operands.insert(operands.begin(), std::move(left));
  return node(in, start, expr::Quantified{op, all}, std::move(operands));
}

/// Returns whether the bracket was round.
bool round_or_square(Cursor& in, std::string_view round, std::string_view square) {
  if (in.accept(square)) return false;
  in.expect(round);
  return true;
}

Expr membership(Cursor& in, Expr value, bool negated) {
  const ir::Span start = value.where;
  const expr::Quantified in_list{negated ? Operator::not_equal : Operator::equal, negated, true};
  if (in.at("( select")) return node(in, start, in_list, all_of(std::move(value), subquery(in)));
  const bool low_open = round_or_square(in, "(", "[");
  std::vector<Expr> operands = in.list(expression);
  const bool is_range = operands.size() == 1 && in.accept(":");
  if (is_range) operands.push_back(expression(in));
  const bool high_open = round_or_square(in, ")", "]");
  operands.insert(operands.begin(), std::move(value));
  if (is_range) return node(in, start, expr::Between{negated, low_open, high_open}, std::move(operands));
  return node(in, start, in_list, std::move(operands));
}

Expr between(Cursor& in, Expr value, bool negated) {
  const ir::Span start = value.where;
  Expr low = arithmetic(in);
  in.expect("and");
  return node(in, start, expr::Between{negated}, all_of(std::move(value), std::move(low), arithmetic(in)));
}

Expr like(Cursor& in, Expr text, bool negated) {
  const ir::Span start = text.where;
  std::vector<Expr> operands = all_of(std::move(text), arithmetic(in));
  if (in.accept("escape")) operands.push_back(operand(in));
  return node(in, start, expr::Operation{negated ? Operator::not_like : Operator::like}, std::move(operands));
}

Expr relation(Cursor& in) {
  Expr left = arithmetic(in);
  const bool negated = is_one_of(in.peek(1).key, {"in", "between", "like", "regexp"}) && in.accept("not");
  if (in.accept("in")) return membership(in, std::move(left), negated);
  if (in.accept("between")) return between(in, std::move(left), negated);
  if (in.accept("like")) return like(in, std::move(left), negated);
  if (in.accept("regexp"))
    return binary(in, std::move(left), negated ? Operator::not_regexp : Operator::regexp, arithmetic);
  while (const auto op = accept_operator(in, {{"<", Operator::less},
                                              {"<=", Operator::less_equal},
                                              {">", Operator::greater},
                                              {">=", Operator::greater_equal}})) {
    left = compared(in, std::move(left), *op, arithmetic);
  }
  return left;
}

Expr equality(Cursor& in) {
  Expr left = relation(in);
  while (
      const auto op = accept_operator(
          in,
          {{"=", Operator::equal}, {"!=", Operator::not_equal}, {"is not", Operator::is_not}, {"is", Operator::is}})) {
    const bool null_safe = *op == Operator::is || *op == Operator::is_not;
    left = null_safe ? binary(in, std::move(left), *op, relation) : compared(in, std::move(left), *op, relation);
  }
  return left;
}

Expr negation(Cursor& in) { return in.at("not") ? prefixed(in, Operator::logical_not, negation) : equality(in); }

Expr bitwise(Cursor& in) {
  Expr left = negation(in);
  while (!in.at("& &")) {
    const auto op = accept_operator(in, {{"&", Operator::bit_and}, {"|", Operator::bit_or}, {"^", Operator::bit_xor}});
    if (!op) return left;
    left = binary(in, std::move(left), *op, negation);
  }
  refuse(in.here(), "'&&' is no operator", "write 'and'");
}

/// A chain of `and` or of `or` is one node, so its length does not count as nesting.
Expr chain(Cursor& in, Rule tighter, Spelling spelling) {
  Expr first = tighter(in);
  // `and when terminated` continues an output clause.
  const auto more = [&] { return !in.at("when", 1) && in.accept(spelling.phrase); };
  if (!more()) return first;
  const ir::Span start = first.where;
  std::vector<Expr> operands = all_of(std::move(first));
  do {
    operands.push_back(tighter(in));
  } while (more());
  return node(in, start, expr::Operation{spelling.op}, std::move(operands));
}

Expr conjunction(Cursor& in) { return chain(in, bitwise, {"and", Operator::logical_and}); }

}  // namespace

Expr expression(Cursor& in) { return chain(in, conjunction, {"or", Operator::logical_or}); }

std::optional<Expr> expression_after(Cursor& in, std::string_view keyword) {
  if (!in.accept(keyword)) return std::nullopt;
  return expression(in);
}

Expr arithmetic(Cursor& in) { return left_to_right(in, sum, {{"||", Operator::concat}}); }

Expr node(const Cursor& in, ir::Span start, Expr::Kind kind, std::vector<Expr> operands) {
  std::uint32_t below = 0;
  for (const Expr& child : operands) below = std::max(below, child.height);
  check_nesting(below + 1, start);
  return {std::move(kind), std::move(operands), in.since(start), below + 1};
}

}  // namespace eplc::frontend::parse
