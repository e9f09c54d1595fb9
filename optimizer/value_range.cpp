#include "optimizer/value_range.h"

#include <algorithm>
#include <initializer_list>

#include "ir/analysis.h"
#include "optimizer/expressions.h"

namespace eplc::optimizer {

using namespace ir;

namespace {

/// Wide enough for the product of two longs.
using Wide = __int128;
using Known = std::map<ExprId, ValueRange>;

/// From the least of `ends` to the greatest; every long if one does not fit.
ValueRange spanning(std::initializer_list<Wide> ends) {
  const auto [low, high] = std::minmax(ends);
  if (low < INT64_MIN || high > INT64_MAX) return {};
  return {static_cast<std::int64_t>(low), static_cast<std::int64_t>(high)};
}

ValueRange either(ValueRange a, ValueRange b) { return spanning({a.low, a.high, b.low, b.high}); }

ValueRange magnitude(ValueRange a) {
  if (a.low >= 0) return a;
  return spanning({-Wide{a.low}, a.high < 0 ? -Wide{a.high} : 0, std::max<Wide>(a.high, -Wide{a.low})});
}

ValueRange product(ValueRange a, ValueRange b) {
  return spanning({Wide{a.low} * b.low, Wide{a.low} * b.high, Wide{a.high} * b.low, Wide{a.high} * b.high});
}

/// Smaller than the divisor, with the sign of `signs`.
ValueRange modulo(ValueRange signs, ValueRange divisor) {
  const Wide most = std::max({-Wide{divisor.low}, Wide{divisor.high}, Wide{1}}) - 1;
  return spanning({signs.low < 0 ? -most : 0, signs.high > 0 ? most : 0});
}

ValueRange date_field(ValueRange field) {
  const std::map<DateField, ValueRange> limits{{DateField::era, {0, 1}},           {DateField::month, {0, 11}},
                                               {DateField::week, {1, 53}},         {DateField::day, {1, 31}},
                                               {DateField::day_of_year, {1, 366}}, {DateField::day_of_week, {1, 7}},
                                               {DateField::hour, {0, 23}},         {DateField::minute, {0, 59}},
                                               {DateField::second, {0, 59}},       {DateField::millisecond, {0, 999}}};
  const auto found = limits.find(static_cast<DateField>(field.low));
  return field.low == field.high && found != limits.end() ? found->second : ValueRange{};
}

/// The operands that `choose` or `coalesce` may give.
ValueRange outcomes(const Call& call, const Known& known) {
  ValueRange all = known.at(call.arguments.back());
  const bool has_conditions = call.function == Function::choose;
  for (std::size_t i = has_conditions ? 1 : 0; i < call.arguments.size(); i += has_conditions ? 2 : 1) {
    all = either(all, known.at(call.arguments[i]));
  }
  return all;
}

/// Before any wrapping. Of a function that is not listed, nothing is known.
ValueRange range_of(const Graph& graph, const Call& call, const Known& known) {
  if (call.arguments.empty()) return {};
  const ValueRange a = known.at(call.arguments.front());
  const ValueRange b = known.at(call.arguments.back());
  switch (call.function) {
    case Function::add:
      return spanning({Wide{a.low} + b.low, Wide{a.high} + b.high});
    case Function::subtract:
      return spanning({Wide{a.low} - b.high, Wide{a.high} - b.low});
    case Function::multiply:
      return alike(graph, call.arguments.front(), call.arguments.back()) ? product(magnitude(a), magnitude(a))
                                                                         : product(a, b);
    case Function::negate:
      return product(a, {-1, -1});
    case Function::abs:
      return magnitude(a);
    case Function::remainder:
    case Function::remainder_nonzero:
      return modulo(a, b);
    case Function::floor_mod:
      return modulo(b, b);
    case Function::bit_and:
      return a.low < 0 && b.low < 0 ? ValueRange{}
                                    : ValueRange{0, std::min(a.low < 0 ? b.high : a.high, b.low < 0 ? a.high : b.high)};
    case Function::least:
    case Function::math_min:
      return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Function::greatest:
    case Function::math_max:
      return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Function::choose:
    case Function::coalesce:
      return outcomes(call, known);
    case Function::cast:
      return a;
    case Function::date_get:
      return date_field(b);
    default:
      return {};
  }
}

ValueRange range_of(const Graph& graph, const Expr& expr, const ColumnRanges& columns, const Known& known) {
  if (const auto* call = std::get_if<Call>(&expr.kind)) return range_of(graph, *call, known);
  if (const auto* let = std::get_if<Let>(&expr.kind)) return known.at(let->body);
  if (const auto* read = std::get_if<ColumnRef>(&expr.kind); read != nullptr && columns.contains(read->column)) {
    return columns.at(read->column);
  }
  const auto* literal = std::get_if<Literal>(&expr.kind);
  const auto* value = literal != nullptr ? std::get_if<std::int64_t>(&literal->value) : nullptr;
  return value != nullptr ? ValueRange{*value, *value} : ValueRange{};
}

/// Applies `column < 5` and the like.
void narrow(const Graph& graph, ExprId condition, ColumnRanges& columns) {
  const auto call = as_call(graph, condition);
  if (!call || call->arguments.size() != 2 || !is_integer(graph[call->arguments[0]].type)) return;
  const auto column = as_column(graph, call->arguments[0]);
  const auto bound = optimizer::range_of(graph, call->arguments[1], columns);
  if (!column || !bound) return;
  ValueRange range = *optimizer::range_of(graph, call->arguments[0], columns);
  const auto is = [&](Function function) { return call->function == function; };
  if (is(Function::equal) || is(Function::less_equal)) range.high = std::min(range.high, bound->high);
  if (is(Function::equal) || is(Function::greater_equal)) range.low = std::max(range.low, bound->low);
  if (is(Function::less) && bound->high > INT64_MIN) range.high = std::min(range.high, bound->high - 1);
  if (is(Function::greater) && bound->low < INT64_MAX) range.low = std::max(range.low, bound->low + 1);
  if (range.low <= range.high) columns[*column] = range;
}

/// What all inputs of a stream agree on; nothing if one of them is still to come.
ColumnRanges merged(NodeId id, const Node& stream, const Table<NodeId, ColumnRanges>& ranges) {
  if (stream.inputs.empty() || std::ranges::any_of(stream.inputs, [&](NodeId input) { return input >= id; })) return {};
  ColumnRanges columns = ranges[stream.inputs.front()];
  for (const NodeId input : stream.inputs) {
    std::erase_if(columns, [&](const auto& entry) { return !ranges[input].contains(entry.first); });
    for (auto& [column, range] : columns) range = either(range, ranges[input].at(column));
  }
  return columns;
}

ColumnRanges passed(const Graph& graph, const Node& node, const Table<NodeId, ColumnRanges>& ranges) {
  ColumnRanges in;
  for (const NodeId input : node.inputs) in.insert(ranges[input].begin(), ranges[input].end());
  ColumnRanges out = in;
  for (const ColumnId column : columns_defined(graph, node.op)) out.erase(column);
  if (const auto* hold = std::get_if<Hold>(&node.op)) {
    for (const Assignment& refreshed : hold->refresh) out.erase(refreshed.column);
  }
  const auto assign = [&](const std::vector<Assignment>& assignments) {
    for (const auto& [column, value] : assignments) {
      if (const auto range = optimizer::range_of(graph, value, in)) out[column] = *range;
    }
  };
  if (const auto* project = std::get_if<Project>(&node.op)) assign(project->columns);
  if (const auto* aggregate = std::get_if<Aggregate>(&node.op)) assign(aggregate->keys);
  if (const auto* filter = std::get_if<Filter>(&node.op)) {
    for (const ExprId condition : requirements(graph, filter->keep)) narrow(graph, condition, out);
  }
  return out;
}

}  // namespace

std::optional<ValueRange> range_of(Type type) {
  if (type == kBoolean) return ValueRange{0, 1};
  if (type == kByte) return ValueRange{INT8_MIN, INT8_MAX};
  if (type == kShort) return ValueRange{INT16_MIN, INT16_MAX};
  if (type == kInt) return ValueRange{INT32_MIN, INT32_MAX};
  return type == kLong ? std::optional(ValueRange{}) : std::nullopt;
}

std::optional<ValueRange> range_of(const Graph& graph, ExprId expr, const ColumnRanges& columns) {
  if (!range_of(graph[expr].type)) return std::nullopt;
  Known known;
  for (const ExprId id : subexpressions(graph, {expr})) {
    const auto limits = range_of(graph[id].type);
    const ValueRange exact = limits ? range_of(graph, graph[id], columns, known) : ValueRange{};
    known[id] = limits && !limits->contains(exact) ? *limits : exact;
  }
  return known.at(expr);
}

Table<NodeId, ColumnRanges> column_ranges(const Graph& graph, const ColumnRanges& declared) {
  const Table<NodeId, bool> modified = modified_windows(graph);
  Table<NodeId, ColumnRanges> ranges(graph.nodes.size());
  for (const NodeId id : graph.nodes.ids()) {
    const Node& node = graph[id];
    if (modified[id]) continue;
    const ColumnRanges all = std::holds_alternative<Source>(node.op)   ? declared
                             : std::holds_alternative<Stream>(node.op) ? merged(id, node, ranges)
                                                                       : passed(graph, node, ranges);
    for (const ColumnId column : node.output) {
      if (all.contains(column)) ranges[id][column] = all.at(column);
    }
  }
  return ranges;
}

}  // namespace eplc::optimizer
