#include "frontend/syntax/expr.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <cstdlib>

#include "frontend/syntax/ast.h"
#include "frontend/text.h"
#include "ir/ids.h"

namespace eplc::frontend::ast {
namespace {

/// From the loosest.
enum class Precedence : std::uint8_t {
  lambda,
  choice,
  disjunction,
  conjunction,
  bitwise,
  negation,
  equality,
  relation,
  concat,
  sum,
  product,
  operand
};

struct OperatorSpelling {
  std::string_view text;
  Precedence precedence;
};

OperatorSpelling spelling_of(Operator op) {
  using enum Precedence;
  switch (op) {
      // clang-format off
    case Operator::logical_or: return {" or ", disjunction};
    case Operator::logical_and: return {" and ", conjunction};
    case Operator::bit_and: return {"&", bitwise};
    case Operator::bit_or: return {"|", bitwise};
    case Operator::bit_xor: return {"^", bitwise};
    case Operator::logical_not: return {"not ", negation};
    case Operator::equal: return {"=", equality};
    case Operator::not_equal: return {"!=", equality};
    case Operator::is: return {" is ", equality};
    case Operator::is_not: return {" is not ", equality};
    case Operator::less: return {"<", relation};
    case Operator::less_equal: return {"<=", relation};
    case Operator::greater: return {">", relation};
    case Operator::greater_equal: return {">=", relation};
    case Operator::like: return {" like ", relation};
    case Operator::not_like: return {" not like ", relation};
    case Operator::regexp: return {" regexp ", relation};
    case Operator::not_regexp: return {" not regexp ", relation};
    case Operator::concat: return {"||", concat};
    case Operator::add: return {"+", sum};
    case Operator::subtract: return {"-", sum};
    case Operator::multiply: return {"*", product};
    case Operator::divide: return {"/", product};
    case Operator::remainder: return {"%", product};
    case Operator::negate: return {"-1*", product};
      // clang-format on
  }
  return {};
}

/// The aggregates that Esper spells in lower case, and brackets as operands: `(sum(x))/(count(*))`.
bool is_aggregate_keyword(const Expr& e) {
  const std::string name = called_name(e);
  if (name == "min" || name == "max") return e.operands.size() == 1;
  return is_one_of(name, {"count", "sum", "avg", "median", "stddev", "avedev", "first", "last", "window", "firstever",
                          "lastever", "countever", "nth"});
}

Precedence precedence_of(const Expr& e) {
  if (is_aggregate_keyword(e)) return Precedence::lambda;
  if (const auto* operation = e.as<expr::Operation>()) return spelling_of(operation->op).precedence;
  if (e.as<expr::Quantified>() || e.as<expr::Between>()) return Precedence::relation;
  return e.as<expr::Case>() ? Precedence::choice : Precedence::operand;
}

/// As Java prints it: `2.0`, and `1.0E10` outside 0.001 to 10 million.
std::string spell_floating(const std::string& shortest, double value) {
  if (value == 0 || (std::abs(value) >= 1e-3 && std::abs(value) < 1e7))
    return value == std::trunc(value) ? fmt::format("{:.1f}", value) : shortest;
  for (int digits = 1;; ++digits) {
    const std::string text = fmt::format("{:.{}e}", value, digits);
    if (std::strtod(text.c_str(), nullptr) != std::strtod(shortest.c_str(), nullptr) && digits < 16) continue;
    const std::size_t exponent = text.find('e');
    return fmt::format("{}E{}", text.substr(0, exponent), std::stoi(text.substr(exponent + 1)));
  }
}

std::string spell_value(const expr::Literal& literal) {
  return std::visit(ir::Overloaded{[](std::monostate) -> std::string { return "null"; },
                                   [](bool value) -> std::string { return value ? "true" : "false"; },
                                   [](std::int64_t value) { return std::to_string(value); },
                                   [&](double value) {
                                     return spell_floating(literal.type == ir::kFloat
                                                               ? fmt::format("{}", static_cast<float>(value))
                                                               : fmt::format("{}", value),
                                                           value);
                                   },
                                   [](const std::string& value) { return '"' + value + '"'; }},
                    literal.value);
}

std::string spell_type(const TypeName& type) { return type.name.text + (type.array ? "[]" : ""); }

std::string numbered(const expr::Subquery& subquery) { return fmt::format("subselect_{}", subquery.number); }

/// Spells one node, by its kind.
struct Speller {
  const Expr& e;

  std::string at(std::size_t i, Precedence around = Precedence::lambda) const {
    const Expr& operand = e.operands[i];
    return precedence_of(operand) < around ? "(" + spell(operand) + ")" : spell(operand);
  }
  std::string receiver() const {
    return at(0, is_aggregate_keyword(e.operands[0]) ? Precedence::lambda : Precedence::operand);
  }
  std::string from(std::size_t first, std::string_view separator = ",", Precedence around = Precedence::lambda) const {
    std::vector<std::string> parts;
    for (std::size_t i = first; i < e.operands.size(); ++i) parts.push_back(at(i, around));
    return join(parts, separator);
  }

  std::string operator()(const expr::Literal& literal) const { return spell_value(literal); }
  std::string operator()(const expr::Parameter& parameter) const { return "?:" + parameter.name; }
  std::string operator()(const expr::Identifier& identifier) const {
    return lower_case(identifier.name) == "current_timestamp" ? "current_timestamp()" : identifier.name;
  }
  std::string operator()(const expr::Star&) const { return e.operands.empty() ? "*" : receiver() + ".*"; }
  std::string operator()(const expr::Member& member) const { return receiver() + "." + member.name.text; }
  std::string operator()(const expr::Dynamic&) const { return receiver() + "?"; }
  std::string operator()(const expr::Index&) const { return receiver() + "[" + from(1) + "]"; }
  std::string operator()(const expr::Named& named) const { return named.name.text + ":" + from(0); }
  std::string operator()(const expr::Ordered& key) const { return at(0) + (key.descending ? " desc" : " asc"); }
  std::string operator()(const expr::Lambda&) const { return {}; }
  std::string operator()(const expr::Array&) const { return "{" + from(0) + "}"; }
  std::string operator()(const expr::Subquery& subquery) const {
    const std::vector<SelectItem>& items = subquery.select->items;
    if (items.size() > 1 || items[0].value.as<expr::Star>()) return numbered(subquery);
    return items[0].alias ? items[0].alias->text : spell(items[0].value);
  }
  std::string operator()(const expr::Cast& cast) const {
    return fmt::format("cast({},{})", at(0), spell_type(cast.type));
  }
  std::string operator()(const expr::Exists&) const {
    const auto* subquery = e.operands[0].as<expr::Subquery>();
    return subquery ? numbered(*subquery) : "exists(" + at(0) + ")";
  }
  std::string operator()(const expr::Method& method) const {
    return fmt::format("{}.{}({})", receiver(), method.name.text, from(1));
  }
  std::string operator()(const expr::Call& call) const {
    const std::string lower = lower_case(call.name.text);
    if (lower == "prev" && e.operands.size() == 1) return "prev(1," + at(0) + ")";
    if (lower == "prevtail" && e.operands.size() == 1) return "prevtail(0," + at(0) + ")";
    const bool is_keyword = is_aggregate_keyword(e) || is_one_of(lower, {"min", "max", "coalesce", "prev", "prior"});
    return fmt::format("{}({}{})", is_keyword ? lower : call.name.text, call.distinct ? "distinct " : "", from(0));
  }
  std::string operator()(const expr::Operation& operation) const {
    const auto [text, precedence] = spelling_of(operation.op);
    if (e.operands.size() == 1) return std::string(text) + at(0, precedence);
    if (e.operands.size() == 3 && precedence == Precedence::relation) {
      return at(0, precedence) + std::string(text) + from(1, " escape ", precedence);
    }
    return from(0, text, precedence);
  }
  std::string operator()(const expr::Quantified& test) const {
    const std::string left = at(0, Precedence::relation);
    if (const auto* subquery = e.operands[1].as<expr::Subquery>()) return numbered(*subquery);
    if (test.spelled_in) return fmt::format("{} {}in ({})", left, test.all ? "not " : "", from(1));
    return fmt::format("{}{}{}({})", left, spell(test.op), test.all ? "all" : "any", from(1));
  }
  std::string operator()(const expr::Between& range) const {
    const std::string left = at(0, Precedence::relation);
    if (!range.low_open && !range.high_open)
      return left + (range.negated ? " not between " : " between ") + from(1, " and ", Precedence::relation);
    return fmt::format("{} in {}{}{}", left, range.low_open ? '(' : '[', from(1, ":"), range.high_open ? ')' : ']');
  }
  std::string operator()(const expr::Case& shape) const {
    std::string text = shape.has_subject ? "case " + at(0) : "case";
    for (std::size_t i = shape.has_subject ? 1 : 0; i + 1 < e.operands.size(); i += 2) {
      text += fmt::format(" when {} then {}", at(i), at(i + 1));
    }
    return text + (shape.has_else ? " else " + at(e.operands.size() - 1) : "") + " end";
  }
  std::string operator()(const expr::InstanceOf& test) const {
    std::string text = "instanceof(" + at(0);
    for (const TypeName& type : test.types) text += "," + spell_type(type);
    return text + ")";
  }
  std::string operator()(const expr::Record& record) const {
    std::vector<std::string> parts;
    parts.reserve(e.operands.size());
    for (std::size_t i = 0; i < e.operands.size(); ++i) parts.push_back(record.names[i].text + "=" + at(i));
    return "new{" + join(parts, ",") + "}";
  }
  std::string operator()(const expr::Period& period) const {
    constexpr std::array kUnits{"years",   "months",  "weeks",        "days",        "hours",
                                "minutes", "seconds", "milliseconds", "microseconds"};
    std::vector<std::string> parts;
    parts.reserve(e.operands.size());
    for (std::size_t i = 0; i < e.operands.size(); ++i)
      parts.push_back(at(i) + " " + kUnits.at(ir::index(period.units[i])));
    return join(parts, " ");
  }
};

}  // namespace

std::string spell(const Expr& expr) { return std::visit(Speller{expr}, expr.kind); }

std::string_view spell(Operator op) {
  if (op == Operator::negate) return "-";
  const std::string_view text = spelling_of(op).text;
  const std::size_t first = text.find_first_not_of(' ');
  return text.substr(first, text.find_last_not_of(' ') - first + 1);
}

std::optional<std::string> dotted_name(const Expr& expr) {
  if (const auto* identifier = expr.as<expr::Identifier>()) return identifier->name;
  const auto* member = expr.as<expr::Member>();
  const auto prefix = member ? dotted_name(expr.operands[0]) : std::nullopt;
  if (!prefix) return std::nullopt;
  return *prefix + "." + member->name.text;
}

std::string called_name(const Expr& expr) {
  const auto* call = expr.as<expr::Call>();
  return call ? lower_case(call->name.text) : std::string();
}

}  // namespace eplc::frontend::ast
