#include "optimizer/monotone.h"

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <limits>
#include <random>

#include "ir/printer.h"
#include "optimizer/evaluate.h"
#include "optimizer/expressions.h"
#include "optimizer/value_range.h"

namespace eplc::optimizer {
namespace {

using namespace ir;
using enum Function;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Random expressions over one column, and their values.
struct Trial {
  std::mt19937_64 random;
  Type type;
  Graph graph{};
  ExprId column = make_column(graph, graph.columns.add({"x", type}), {});

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[random() % choices.size()];
  }

  Value value_of(ExprId id, const Value& x) const {
    if (as_column(graph, id)) return x;
    // The only `Let` names a base, and its body reads nothing else.
    if (const auto* let = std::get_if<Let>(&graph[id].kind)) return value_of(let->body, value_of(let->value, x));
    const auto call = as_call(graph, id);
    if (!call) return as_literal(graph, id).value();
    std::vector<Constant> operands;
    for (const ExprId argument : call->arguments) operands.push_back({value_of(argument, x), graph[argument].type});
    return evaluate(call->function, operands, graph[id].type).value_or(Value{});
  }

  Value nearest(double x) const { return evaluate(cast, {{x, kDouble}}, type).value(); }

  double number() {
    const double some = std::ldexp(static_cast<double>(random() % 2001) - 1000, static_cast<int>(random() % 40) - 12);
    return random() % 4 != 0 ? some
                             : one_of({0.0, -0.0, 1.0, -1.0, 0.1, 1e300, 5e-324, kInfinity, -kInfinity, std::nan("")});
  }

  ExprId with_constant(Function function, ExprId operand, const Value& constant, Type result) {
    const ExprId literal = make_literal(graph, constant, graph[operand].type, {});
    return make_call(graph, function, random() % 3 != 0 ? std::vector{operand, literal} : std::vector{literal, operand},
                     result);
  }

  ExprId chain() {
    ExprId top =
        type == kDouble ? make_call(graph, sqrt, {column}, kDouble) : make_call(graph, cast, {column}, kDouble);
    for (std::size_t steps = random() % 4; steps > 0; --steps) {
      top = random() % 2 == 0
                ? make_call(graph, one_of({sqrt, sqrt, negate, floor, ceil, rint, to_radians}), {top}, kDouble)
                : with_constant(one_of({add, subtract, multiply, divide}), top, number(), kDouble);
    }
    return top;
  }

  /// Each side of every constant in `id`, which is where a wrong threshold would show, and the odd values.
  std::vector<Value> probes(ExprId id) {
    std::vector<Value> values{Value{}};
    for (const double x : {0.0, -0.0, 1.0, -1.0, kInfinity, -kInfinity, std::nan(""), number()})
      values.push_back(nearest(x));
    for (const ExprId part : subexpressions(graph, {id})) {
      const auto bound = graph[part].type == type ? as_literal(graph, part) : std::nullopt;
      if (bound) values.insert(values.end(), {*bound, beside(*bound, -1), beside(*bound, 1)});
    }
    return values;
  }

  Value beside(const Value& value, int side) const {
    if (type == kDouble) return std::nextafter(std::get<double>(value), side * kInfinity);
    if (type == kFloat)
      return std::nextafter(static_cast<float>(std::get<double>(value)), static_cast<float>(side * kInfinity));
    const std::int64_t n = std::get<std::int64_t>(value);
    return n == (side < 0 ? range_of(type)->low : range_of(type)->high) ? n : n + side;
  }
};

TEST_CASE("a comparison without its monotone functions gives the same for every value") {
  int rewritten = 0;
  for (unsigned seed = 0; seed < 600; ++seed) {
    Trial trial{std::mt19937_64(seed), std::array{kShort, kInt, kLong, kFloat, kDouble}[seed % 5]};
    const ExprId chain = trial.chain();
    // Mostly a threshold that the chain reaches, so that `<` and `<=` differ.
    const Value threshold = trial.value_of(chain, trial.nearest(trial.number()));
    const ExprId before =
        trial.with_constant(trial.one_of({less, less_equal, greater, greater_equal, equal, not_equal}), chain,
                            seed % 7 == 0 ? Value(trial.number()) : threshold, kBoolean);
    const ExprId after = compare_base(trial.graph, before);
    rewritten += after != before ? 1 : 0;
    for (const Value& x : trial.probes(after)) {
      REQUIRE_MESSAGE(trial.value_of(before, x) == trial.value_of(after, x), print(trial.graph, before), " became ",
                      print(trial.graph, after));
    }
  }
  CHECK(rewritten > 300);
}

TEST_CASE("an integer expression stays within its range") {
  int narrowed = 0;
  for (unsigned seed = 0; seed < 600; ++seed) {
    Trial trial{std::mt19937_64(seed), seed % 2 == 0 ? kByte : kShort};
    const Type wide = seed % 3 == 0 ? kLong : kInt;
    std::vector<ExprId> parts{make_call(trial.graph, cast, {trial.column}, wide)};
    parts.push_back(
        make_literal(trial.graph, trial.one_of<std::int64_t>({0, 1, -1, 7, -12, 70000, INT32_MIN}), wide, {}));
    const auto any = [&] { return parts[trial.random() % parts.size()]; };
    for (int i = 0; i < 4; ++i) {
      const Function binary =
          trial.one_of({add, subtract, multiply, multiply, remainder, floor_mod, bit_and, least, math_max});
      parts.push_back(i == 2 ? make_call(trial.graph, trial.one_of({abs, negate}), {parts.back()}, wide)
                             : make_call(trial.graph, binary, {parts.back(), any()}, wide));
    }
    const ValueRange range = range_of(trial.graph, parts.back()).value();
    narrowed += range != range_of(wide) ? 1 : 0;
    for (const double x : {0.0, 1.0, -1.0, 127.0, -128.0, 32767.0, -32768.0, trial.number(), trial.number()}) {
      const Value value = trial.value_of(parts.back(), trial.nearest(x));
      if (const auto* n = std::get_if<std::int64_t>(&value))
        REQUIRE_MESSAGE(range.contains({*n, *n}), print(trial.graph, parts.back()));
    }
  }
  CHECK(narrowed > 300);
}

}  // namespace
}  // namespace eplc::optimizer
