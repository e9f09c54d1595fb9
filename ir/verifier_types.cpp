#include "ir/verifier_types.h"

#include <algorithm>

#include "ir/diagnostics.h"

namespace eplc::ir {
namespace {

std::vector<Type> types_of(const Graph& graph, const std::vector<ExprId>& exprs) {
  std::vector<Type> types;
  types.reserve(exprs.size());
  for (const ExprId id : exprs) types.push_back(graph[id].type);
  return types;
}

bool fits(std::int64_t value, Type type) {
  if (type == kByte) return value == static_cast<std::int8_t>(value);
  if (type == kShort) return value == static_cast<std::int16_t>(value);
  return type == kInt ? value == static_cast<std::int32_t>(value) : type == kLong;
}

bool fits(const Value& value, Type type) {
  return std::visit(Overloaded{[](std::monostate) { return true; }, [&](bool) { return type == kBoolean; },
                               [&](std::int64_t n) { return fits(n, type); }, [&](double) { return is_floating(type); },
                               [&](const std::string&) { return type == kString || type == kDynamic; }},
                    value);
}

bool accepts(const HostFunction& function, const std::vector<Type>& arguments, Type result) {
  return std::ranges::equal(function.parameters, arguments, {}, &HostValue::type) &&
         result == (function.result ? function.result->type : kBoolean);
}

std::vector<Type> partial_types(AggregateFunction function) {
  if (function == AggregateFunction::count) return {kLong};
  if (function == AggregateFunction::min) return {kLong, kLong};
  std::vector<Type> types(function == AggregateFunction::stddev ? 6 : 2, kDouble);
  if (function != AggregateFunction::sum) types.insert(types.begin(), kLong);
  return types;
}

bool accepts(const Graph& graph, const AggregateCall& call, Type result) {
  const std::vector<Type> arguments = types_of(graph, call.arguments);
  if (call.merges) return arguments == partial_types(call.function);
  const bool keeps_type = arguments.size() == 1 && arguments.front() == result;
  switch (info(call.function).family) {
    case AggregateFamily::count:
      return arguments.size() <= 1 && result == kLong;
    case AggregateFamily::sum:
      return keeps_type && (result == kInt || result == kLong || is_floating(result));
    case AggregateFamily::statistic:
      return keeps_type && result == kDouble;
    case AggregateFamily::extreme:
    case AggregateFamily::position:
    case AggregateFamily::first_to_leave:
      return keeps_type;
    case AggregateFamily::extreme_by:
      return arguments.size() == 2 && arguments.front() == result;
    case AggregateFamily::collect:
      return arguments.size() == 1 && result.list && arguments.front() == element_of(result);
    case AggregateFamily::sketch:
      if (call.function == AggregateFunction::approx_quantile) return keeps_type && result == kDouble;
      return arguments.size() == 1 && !arguments.front().list &&
             result == (call.sketch.top > 0 ? list_of(arguments.front()) : kLong);
    case AggregateFamily::host:
      return call.host && accepts(graph.host_functions[*call.host], arguments, result);
  }
  return false;
}

struct TypeRules {
  const Graph& graph;
  Type type;

  void operator()(const Literal& x) const { require(fits(x.value, type), "a literal is no value of its type"); }
  void operator()(const ColumnRef& x) const {
    require(graph[x.column].type == type, "a column is read as another type");
  }
  void operator()(const VariableRef& x) const {
    require(graph.variables[x.variable].type == type, "a variable is read as another type");
  }
  void operator()(const Turn&) const { require(type == kInt, "the turn is an int"); }
  void operator()(const Now&) const { require(type == kLong, "the time is a long"); }
  void operator()(const Call& x) const {
    const std::vector<Type> arguments = types_of(graph, x.arguments);
    if (ir::accepts(x.function, arguments, type)) return;
    std::string operands;
    for (const Type argument : arguments) operands += (operands.empty() ? "" : ", ") + to_string(argument);
    throw Bug("there is no " + std::string(to_string(x.function)) + "(" + operands + ") that gives " + to_string(type));
  }
  void operator()(const HostCall& x) const {
    require(accepts(graph.host_functions[x.function], types_of(graph, x.arguments), type),
            "a host call does not have its function's types");
  }
  void operator()(const Let& x) const {
    require(graph[x.column].type == graph[x.value].type && graph[x.body].type == type, "a let changes a type");
  }
  void operator()(const Fold& x) const {
    std::visit(*this, x.over);
    verify_type(graph, x.call, type);
  }
  void operator()(const WindowRows& x) const { require_node<Window>(graph, x.window); }
  void operator()(const Range& x) const {
    require(graph[x.index].type == kInt && graph[x.count].type == kInt, "a range counts in ints");
  }
  void operator()(const GroupValue& x) const {
    const auto& aggregate = require_node<Aggregate>(graph, x.aggregate);
    require(std::ranges::equal(aggregate.keys, types_of(graph, x.keys), {},
                               [&](const Assignment& key) { return graph[key.column].type; }),
            "a group is looked up by other keys than its aggregate has");
    require(std::ranges::count(aggregate.results, x.result, &Aggregate::Result::column) == 1 &&
                (x.probe ? kLong : graph[x.result].type) == type,
            "a group value is no result of its aggregate");
  }
};

}  // namespace

void require(bool holds, std::string_view rule) {
  if (!holds) throw Bug(std::string(rule));
}

void verify_type(const Graph& graph, ExprId id) { std::visit(TypeRules{graph, graph[id].type}, graph[id].kind); }

void verify_type(const Graph& graph, const AggregateCall& call, Type result) {
  require(accepts(graph, call, result), "an aggregate function does not have these types");
  require(!call.filter || graph[*call.filter].type == kBoolean, "an aggregate's filter is not a boolean");
}

}  // namespace eplc::ir
