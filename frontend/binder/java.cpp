// The static members of java.lang that queries use: Math, and the boxed types.
#include <algorithm>
#include <limits>
#include <numbers>

#include "frontend/binder/expressions.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

struct MathFunction {
  /// Which of Java's overloads the arguments choose.
  enum class Overloads : std::uint8_t { only_double, floating, integer, any_number };
  std::string_view name;
  Function function;
  std::size_t arity = 1;
  Overloads overloads = Overloads::only_double;
};
using enum MathFunction::Overloads;

constexpr MathFunction kMath[] = {{"abs", Function::abs, 1, any_number},
                                  {"min", Function::math_min, 2, any_number},
                                  {"max", Function::math_max, 2, any_number},
                                  {"signum", Function::signum, 1, floating},
                                  {"floorDiv", Function::floor_div, 2, integer},
                                  {"floorMod", Function::floor_mod, 2, integer},
                                  {"round", Function::round},
                                  {"floor", Function::floor},
                                  {"ceil", Function::ceil},
                                  {"rint", Function::rint},
                                  {"sqrt", Function::sqrt},
                                  {"cbrt", Function::cbrt},
                                  {"pow", Function::pow, 2},
                                  {"hypot", Function::hypot, 2},
                                  {"exp", Function::exp},
                                  {"expm1", Function::expm1},
                                  {"log", Function::log},
                                  {"log10", Function::log10},
                                  {"log1p", Function::log1p},
                                  {"sin", Function::sin},
                                  {"cos", Function::cos},
                                  {"tan", Function::tan},
                                  {"asin", Function::asin},
                                  {"acos", Function::acos},
                                  {"atan", Function::atan},
                                  {"atan2", Function::atan2, 2},
                                  {"sinh", Function::sinh},
                                  {"cosh", Function::cosh},
                                  {"tanh", Function::tanh},
                                  {"toRadians", Function::to_radians},
                                  {"toDegrees", Function::to_degrees}};

std::string_view simple_name(std::string_view owner) {
  constexpr std::string_view kPackage = "java.lang.";
  return owner.starts_with(kPackage) ? owner.substr(kPackage.size()) : owner;
}

bool is_math(std::string_view owner) { return is_one_of(simple_name(owner), {"Math", "StrictMath"}); }

ir::Type boxed_type(std::string_view owner) { return require_builtin_type({{std::string(simple_name(owner))}}); }

ir::Type overload_for(const MathFunction& math, ir::Type widest) {
  if (math.function == Function::round && widest == ir::kFloat) return ir::kFloat;
  switch (math.overloads) {
    case only_double:
      return ir::kDouble;
    case floating:
      return widest == ir::kDouble ? ir::kDouble : ir::kFloat;
    case integer:
      return widest == ir::kInt ? ir::kInt : ir::kLong;
    case any_number:
      break;
  }
  return widest;
}

ExprId call_math(const Invocation& call, const MathFunction& math) {
  call.takes(math.arity);
  Binder& b = call.b;
  std::vector<ExprId> arguments;
  ir::Type widest = ir::kInt;
  for (const ast::Expr& e : call.arguments) {
    arguments.push_back(as_number(b, bind(b, call.scope, e), e.where, call.role()));
    if (widens(widest, b.type(arguments.back()))) widest = b.type(arguments.back());
  }
  const ir::Type type = overload_for(math, widest);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    arguments[i] = as_type(b, plain(b, arguments[i]), type, call.arguments[i].where, call.role());
  }
  const ir::Type rounded = type == ir::kFloat ? ir::kInt : ir::kLong;
  return b.call(math.function, std::move(arguments), math.function == Function::round ? rounded : type);
}

ExprId bind_math(const Invocation& call) {
  const auto* math = std::ranges::find(kMath, call.name.text, &MathFunction::name);
  if (math != std::end(kMath)) return call_math(call, *math);
  if (call.name.text == "random") {
    unsupported(call.name.where, "'Math.random', since a replay must give the same rows", "write a host function");
  }
  std::vector<std::string> known;
  for (const MathFunction& function : kMath) known.emplace_back(function.name);
  unsupported(call.name.where, fmt::format("the Java method 'Math.{}'", call.name.text),
              suggest(call.name.text, known));
}

std::optional<ExprId> bind_boxed(const Invocation& call, ir::Type type) {
  Binder& b = call.b;
  const std::string& name = call.name.text;
  if (ir::is_number(type) && is_one_of(name, {"min", "max"})) return bind_math(call);
  if (call.arguments.size() != 1) return std::nullopt;
  if (name.starts_with("parse") && builtin_type({{name.substr(5)}}) == type)
    return b.cast(call.argument(0, ir::kString), type);
  if (name == "toString") return b.cast(call.argument(0, type), ir::kString);
  if (name == "valueOf") return b.cast(bind_ordered(b, call.scope, call.arguments[0], call.role()), type);
  if (!ir::is_floating(type) || !is_one_of(name, {"isNaN", "isInfinite", "isFinite"})) return std::nullopt;
  const ExprId value = call.argument(0, type);
  const ExprId is_nan = b.test(Function::is_nan, {value});
  const ExprId is_infinite = b.test(Function::is_infinite, {value});
  if (name == "isFinite") return b.negation(b.any({is_nan, is_infinite}));
  return name == "isNaN" ? is_nan : is_infinite;
}

template <class T>
std::optional<ir::Value> limit_named(std::string_view name) {
  using Limits = std::numeric_limits<T>;
  using Wide = std::conditional_t<Limits::is_integer, std::int64_t, double>;
  if (name == "MAX_VALUE") return Wide{Limits::max()};
  if (name == "MIN_VALUE") return Wide{Limits::is_integer ? Limits::min() : Limits::denorm_min()};
  if constexpr (!Limits::is_integer) {
    if (name == "NaN") return Wide{Limits::quiet_NaN()};
    if (name == "POSITIVE_INFINITY") return Wide{Limits::infinity()};
    if (name == "NEGATIVE_INFINITY") return Wide{-Limits::infinity()};
  }
  return std::nullopt;
}

std::optional<ir::Value> boxed_constant(ir::Type type, std::string_view name) {
  if (type == ir::kByte) return limit_named<std::int8_t>(name);
  if (type == ir::kShort) return limit_named<std::int16_t>(name);
  if (type == ir::kInt) return limit_named<std::int32_t>(name);
  if (type == ir::kLong) return limit_named<std::int64_t>(name);
  if (type == ir::kFloat) return limit_named<float>(name);
  if (type == ir::kDouble) return limit_named<double>(name);
  if (type == ir::kBoolean && is_one_of(name, {"TRUE", "FALSE"})) return name == "TRUE";
  return std::nullopt;
}

}  // namespace

bool is_math_function(std::string_view name) { return std::ranges::count(kMath, name, &MathFunction::name) > 0; }

bool is_java_class(std::string_view owner) {
  return is_math(owner) ||
         is_one_of(simple_name(owner), {"Boolean", "Byte", "Short", "Integer", "Long", "Float", "Double", "String"});
}

Value bind_java_call(const Invocation& call, std::string_view owner) {
  if (is_math(owner)) return plain(call.b, bind_math(call));
  if (const auto result = bind_boxed(call, boxed_type(owner))) return plain(call.b, *result);
  unsupported(call.name.where, fmt::format("the Java method '{}.{}'", owner, call.name.text),
              "write a C++ function, and pass it with --host");
}

Value bind_java_constant(Binder& b, std::string_view owner, const ast::Name& name) {
  if (is_math(owner)) {
    if (is_one_of(name.text, {"PI", "E"}))
      return plain(b, b.float64(name.text == "PI" ? std::numbers::pi : std::numbers::e));
  } else if (const auto value = boxed_constant(boxed_type(owner), name.text)) {
    return plain(b, b.add(ir::Literal{*value}, boxed_type(owner)));
  }
  unsupported(name.where, fmt::format("the Java constant '{}.{}'", owner, name.text), "declare a constant variable");
}

}  // namespace eplc::frontend
