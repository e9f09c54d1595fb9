#include "optimizer/estimate_operations.h"

#include <algorithm>
#include <string>

#include "ir/diagnostics.h"
#include "optimizer/expressions.h"

namespace eplc::optimizer {
namespace {

constexpr double kHostCallInstructions = 100;

/// `add.double`: the dearest of the types decides.
ir::Work typed_operation(const std::string& family, const std::vector<ir::Type>& types) {
  const auto has = [&](ir::Type type) { return std::ranges::find(types, type) != types.end(); };
  if (std::ranges::any_of(types, [](ir::Type type) { return is_view(type); })) return ir::Work("text");
  if (has(ir::kDouble)) return ir::Work(family + ".double");
  if (has(ir::kFloat)) return ir::Work(family + ".float");
  return ir::Work(family + (has(ir::kLong) ? ".long" : ".int"));
}

ir::Work power_work(const ir::Graph& graph, ir::ExprId exponent) {
  const auto value = as_literal(graph, exponent);
  if (value == ir::Value(2.0)) return ir::Work("multiply.double");
  return ir::Work(value == ir::Value(0.5) ? "sqrt" : "pow");
}

}  // namespace

ir::Work call_work(const ir::Graph& graph, const ir::Call& call, ir::Type result) {
  std::vector<ir::Type> types{result};
  for (const ir::ExprId argument : call.arguments) types.push_back(graph[argument].type);
  using enum ir::Function;
  // clang-format off
  switch (call.function) {
    case add: case subtract:
      return typed_operation("add", types);
    case multiply: case square_error: case to_radians: case to_degrees:
      return typed_operation("multiply", types);
    case divide: case remainder: case remainder_nonzero: case floor_div: case floor_mod:
      return typed_operation("divide", types);
    case equal: case not_equal: case less: case less_equal: case greater: case greater_equal: case same:
    case least: case greatest: case math_min: case math_max: case signum:
      return typed_operation("compare", types);
    case cast: case round: case floor: case ceil: case rint:
      return typed_operation("convert", types);
    case negate: case abs: case bit_and: case bit_or: case bit_xor: case logical_and: case logical_or:
    case logical_not: case is_null: case choose: case coalesce: case is_nan: case is_infinite: case list_size:
    case list_at:
      return ir::Work("logic");
    case is_true:
      return {};
    case sqrt:
      return ir::Work("sqrt");
    case pow:
      return power_work(graph, call.arguments.back());
    case cbrt: case hypot: case exp: case expm1: case log: case log10: case log1p: case sin: case cos: case tan:
    case asin: case acos: case atan: case atan2: case sinh: case cosh: case tanh:
      return ir::Work("transcendental");
    case length: case starts_with: case ends_with: case equals_ignore_case: case compare_to: case list_make:
    case list_append:
      return ir::Work("text");
    case concat: case like: case upper: case lower: case trim: case substring: case replace: case split:
    case contains: case index_of: case last_index_of: case list_order: case from_dynamic: case to_dynamic:
    case dynamic_member: case dynamic_element: case dynamic_type:
      return ir::Work("text", 4);
    case regexp: case replace_all:
      return ir::Work("text", 25);
    case date_get: case date_set: case date_add: case date_floor: case date_ceiling: case date_round: case date_max:
    case date_min:
      return ir::Work("date");
    case date_format: case date_parse: case cron_next:
      return ir::Work("date", 4);
  }
  // clang-format on
  throw ir::Bug("no such function");
}

ir::Work host_work(const ir::Graph& graph, ir::HostFunctionId function) {
  return ir::Work("instruction", graph.host_functions[function].cost.value_or(kHostCallInstructions));
}

ir::Work accumulate_work(const ir::Graph& graph, const ir::AggregateCall& call, bool sliding) {
  using enum ir::AggregateFamily;
  const ir::AggregateInfo& info = ir::info(call.function);
  const ir::Work distinct = call.distinct ? ir::Work("lookup") : ir::Work();
  const ir::Work keeping(sliding && !call.ever ? "extreme" : "count");
  switch (info.family) {
    case count:
    case first_to_leave:
      return distinct + ir::Work("count");
    case sum:
      return distinct + ir::Work(is_integer(graph[call.arguments.front()].type) ? "sum.long" : "sum.double");
    case statistic:
      return distinct + ir::Work(std::string(info.statistic.row_work));
    case extreme:
      return distinct + typed_operation("compare", {graph[call.arguments.front()].type}) + keeping;
    case position:
    case collect:
      return distinct + keeping;
    case extreme_by:
      return distinct + ir::Work("rank.double");
    case sketch:
      if (call.function == ir::AggregateFunction::approx_frequency) return ir::Work("lookup") * call.sketch.depth;
      return distinct + ir::Work("lookup");
    case host:
      return distinct + host_work(graph, call.host.value());
  }
  throw ir::Bug("no such aggregate function");
}

ir::Work result_work(const ir::Graph& graph, const ir::AggregateCall& call) {
  using enum ir::AggregateFamily;
  const ir::AggregateInfo& info = ir::info(call.function);
  switch (info.family) {
    case sum:
      return ir::Work(is_integer(graph[call.arguments.front()].type) ? "load" : "sum_result.double");
    case statistic: {
      ir::Work work;
      for (const std::string_view operation : info.statistic.result_work) {
        if (!operation.empty()) work = work + ir::Work(std::string(operation));
      }
      return work;
    }
    case sketch:
      if (call.function == ir::AggregateFunction::approx_frequency) return ir::Work("load");
      return ir::Work("divide.double") + ir::Work("convert.double");
    case host:
      return host_work(graph, call.host.value());
    case first_to_leave:
    case count:
    case extreme:
    case position:
    case collect:
    case extreme_by:
      return ir::Work("load");
  }
  throw ir::Bug("no such aggregate function");
}

}  // namespace eplc::optimizer
