#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ir/source.h"
#include "ir/type.h"

namespace eplc::frontend::ast {

struct Select;

struct Name {
  std::string text;
  ir::Span where;
};

/// `int`, `java.lang.String[]`, `Address`.
struct TypeName {
  Name name;
  bool array = false;
};

enum class Operator : std::uint8_t {
  // clang-format off
  logical_or, logical_and, bit_and, bit_or, bit_xor, logical_not,
  equal, not_equal, is, is_not, less, less_equal, greater, greater_equal, like, not_like, regexp, not_regexp,
  concat, add, subtract, multiply, divide, remainder, negate,
  // clang-format on
};

enum class TimeUnit : std::uint8_t { year, month, week, day, hour, minute, second, millisecond, microsecond };

// What an expression is. The comments name its operands.
namespace expr {

/// `null` has no type.
struct Literal {
  ir::Value value;
  std::optional<ir::Type> type;
};
/// `?:name:type`.
struct Parameter {
  std::string name;
  std::optional<TypeName> type;
};
struct Identifier {
  std::string name;
};
/// `*`, or `event.*`.
struct Star {};
/// `event.name`.
struct Member {
  Name name;
};
/// `property?`.
struct Dynamic {};
/// `list[index]`, `table[key, key]`.
struct Index {};
/// `name(arguments)`.
struct Call {
  Name name;
  bool distinct = false;
};
/// `receiver.name(arguments)`.
struct Method {
  Name name;
};
/// An argument `name: value`, or `name: (values)`.
struct Named {
  Name name;
};
/// An argument `key asc` or `key desc`.
struct Ordered {
  bool descending = false;
};
/// An argument `(x, y) => body`.
struct Lambda {
  std::vector<Name> parameters;
};
/// `and` and `or` have two operands or more, and `like` may have an escape as its third.
struct Operation {
  Operator op;
};
/// `value > all (candidates)`. `in` is `= any`, and `not in` is `!= all`.
struct Quantified {
  Operator op;
  bool all = false;
  bool spelled_in = false;
};
/// `value between low and high`, `value in [low:high)`.
struct Between {
  bool negated = false;
  bool low_open = false;
  bool high_open = false;
};
/// `case [subject] when a then b ... [else otherwise] end`.
struct Case {
  bool has_subject = false;
  bool has_else = false;
};
/// `cast(value, type [, dateformat: pattern])`.
struct Cast {
  TypeName type;
};
/// `instanceof(value, types)`.
struct InstanceOf {
  std::vector<TypeName> types;
};
/// `{elements}`, `new int[] {elements}`.
struct Array {
  std::optional<TypeName> element;
};
/// `new {name = value, ...}`.
struct Record {
  std::vector<Name> names;
};
/// `1 min 30 sec`: an amount for each unit.
struct Period {
  std::vector<TimeUnit> units;
};
/// `number` counts the subqueries of a statement from 1.
struct Subquery {
  std::shared_ptr<const Select> select;
  std::uint32_t number = 0;
};
/// `exists (subquery)`, `exists(property?)`.
struct Exists {};

}  // namespace expr

struct Expr {
  using Kind = std::variant<expr::Literal, expr::Parameter, expr::Identifier, expr::Star, expr::Member, expr::Dynamic,
                            expr::Index, expr::Call, expr::Method, expr::Named, expr::Ordered, expr::Lambda,
                            expr::Operation, expr::Quantified, expr::Between, expr::Case, expr::Cast, expr::InstanceOf,
                            expr::Array, expr::Record, expr::Period, expr::Subquery, expr::Exists>;
  Kind kind;
  std::vector<Expr> operands;
  ir::Span where;
  /// Of the tree below it, which the parser limits.
  std::uint32_t height = 1;

  template <class T>
  const T* as() const {
    return std::get_if<T>(&kind);
  }
};

/// The expression as Esper normalises it, which names a column that has no alias: `a+1`, `count(*)`.
std::string spell(const Expr& expr);
std::string_view spell(Operator op);

/// `a.b.c`, if the expression is nothing but names and dots.
std::optional<std::string> dotted_name(const Expr& expr);

/// The function's name in lower case if the expression is a call, else nothing.
std::string called_name(const Expr& expr);

/// The first expression in the tree that satisfies `test`. Subqueries are not entered.
template <class Test>
const Expr* find_in(const Expr& expr, const Test& test) {
  if (test(expr)) return &expr;
  for (const Expr& operand : expr.operands) {
    if (const Expr* found = find_in(operand, test)) return found;
  }
  return nullptr;
}

}  // namespace eplc::frontend::ast
