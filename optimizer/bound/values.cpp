#include "optimizer/bound/values.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/analysis.h"

namespace eplc::optimizer::bounds {
namespace {

/// A short has few enough values to count, but so many that the user should be asked for the real number.
constexpr double kMostKeysFromType = 1024;
/// Of a number as text.
constexpr double kNumberLength = 32;

const Extent kNothing{0, 0, 0};

Extent either(const Extent& a, const Extent& b) {
  return {a.values + b.values, most(a.length, b.length), most(a.items, b.items)};
}

/// Without what its type rules out.
Extent as(ir::Type type, Extent extent) {
  if (!is_view(element_of(type))) extent.length = 0;
  if (!type.list) extent.items = 0;
  return extent;
}

Limit values_in(std::optional<ValueRange> range) {
  return range && range->count() <= kMostKeysFromType ? Limit(range->count() + 1) : Limit::none();
}

std::int64_t clamped(double value) { return static_cast<std::int64_t>(std::clamp(value, -9e18, 9e18)); }

ColumnRanges declared_ranges(const ir::Graph& graph, const ir::Declarations& declarations) {
  ColumnRanges ranges;
  for (const auto& [column, limits] : declarations.fields) {
    if (!limits.range || !is_integer(graph[column].type)) continue;
    ranges[column] = {clamped(std::floor(limits.range->low)), clamped(std::ceil(limits.range->high))};
  }
  return ranges;
}

Extent declared(const ir::FieldLimits& limits, ir::Type type, const std::string& field) {
  const auto given = [&](std::optional<std::uint32_t> value, const char* key) {
    return value ? Limit(*value) : Limit::wanting(fmt::format("'{}' of {}", key, field));
  };
  Extent extent{given(limits.keys, "keys"), given(limits.length, "length"), given(limits.items, "items")};
  if (limits.range && is_integer(type)) {
    extent.values = least(extent.values, std::floor(limits.range->high) - std::ceil(limits.range->low) + 2);
  }
  return extent;
}

/// `length` and `items` of a function's result. Those that are not listed give no string or list.
Extent text_of(ir::Function function, const std::vector<Extent>& in) {
  using enum ir::Function;
  Extent any = kNothing;
  for (const Extent& operand : in) any = either(any, operand);
  switch (function) {
    case choose:
    case coalesce:
    case least:
    case greatest:
    case trim:
    case substring:
    case list_at:
    case list_order:
    case dynamic_element:
    case dynamic_member:
      return any;
    case cast:
    case dynamic_type:
      return {.length = most(any.length, kNumberLength), .items = any.items};
    case from_dynamic:
      return {.length = any.length, .items = any.length};
    case to_dynamic:  // Each byte may become \u00XX.
      return {.length = ((any.length * 6) + kNumberLength) * (any.items + 1)};
    case concat:
      return {.length = in[0].length + in[1].length};
    case upper:
    case lower:
      return {.length = any.length * 3};
    case replace:
      return {.length = (in[0].length + 1) * (in[2].length + 1)};
    case split:
      return {.length = in[0].length, .items = in[0].length + 1};
    case date_format:
      return {.length = any.length * 12};
    case list_make:
      return {.length = any.length, .items = static_cast<double>(in.size())};
    case list_append:
      return {.length = any.length, .items = in[0].items + 1};
    default:
      return {};
  }
}

}  // namespace

Values::Values(const ir::Graph& graph, const ir::Declarations& declarations, std::function<Limit(ir::NodeId)> rows_of)
    : graph_(graph),
      declarations_(declarations),
      rows_of_(std::move(rows_of)),
      definitions_(definitions_of(graph)),
      ranges_(column_ranges(graph, declared_ranges(graph, declarations))) {
  const ir::Table<ir::NodeId, bool> modified = ir::modified_windows(graph);
  for (const ir::NodeId id : graph.nodes.ids()) {
    sees_input_only_.add(graph[id].inputs.size() == 1 && !modified[id] &&
                         ir::effects_of(graph, graph[id].op).nodes.empty());
  }
}

const ColumnRanges& Values::ranges_at(ir::NodeId node) const {
  static const ColumnRanges unknown;
  return sees_input_only_[node] ? ranges_[graph_[node].inputs.front()] : unknown;
}

Extent Values::of(ir::ExprId expr, ir::NodeId node) {
  const auto [entry, is_new] = exprs_.try_emplace({expr, node});
  if (is_new) {
    entry->second = compute(expr, node);
    entry->second.values = least(entry->second.values, values_in(range_of(graph_, expr, ranges_at(node))));
  }
  return as(graph_[expr].type, entry->second);
}

Extent Values::compute(ir::ExprId expr, ir::NodeId node) {
  return std::visit(
      ir::Overloaded{[](const ir::Literal& literal) {
                       const auto* text = std::get_if<std::string>(&literal.value);
                       return Extent{1, text != nullptr ? static_cast<double>(text->size()) : 0, 0};
                     },
                     [&](const ir::ColumnRef& read) { return of(read.column); },
                     [&](const ir::VariableRef& read) { return of(read.variable, node); },
                     [](const ir::Turn&) { return Extent{}; }, [](const ir::Now&) { return Extent{}; },
                     [&](const ir::Call& call) { return of(call, node); },
                     [&](const ir::HostCall& call) {
                       return graph_.host_functions[call.function].pure ? Extent{keys(call.arguments, node)} : Extent{};
                     },
                     [&](const ir::Let& let) { return of(let.body, node); },
                     [&](const ir::Fold& fold) { return of(fold.call, node, [&] { return rows(fold, node); }); },
                     [&](const ir::GroupValue& group) { return of(group.result); }},
      graph_[expr].kind);
}

Extent Values::of(const ir::Call& call, ir::NodeId node) {
  std::vector<Extent> operands;
  Limit branches = 0;
  for (const ir::ExprId argument : call.arguments) {
    operands.push_back(of(argument, node));
    const bool is_condition = operands.size() % 2 == 1 && operands.size() < call.arguments.size();
    if (call.function == ir::Function::coalesce || !is_condition) branches = branches + operands.back().values;
  }
  Extent extent = text_of(call.function, operands);
  const bool picks_one = call.function == ir::Function::choose || call.function == ir::Function::coalesce;
  extent.values = picks_one ? branches : keys(call.arguments, node);
  return extent;
}

Extent Values::of(const ir::AggregateCall& call, ir::NodeId node, const std::function<Limit()>& rows) {
  using enum ir::AggregateFamily;
  switch (ir::info(call.function).family) {
    case extreme:
    case position:
    case extreme_by:
      return either(of(call.arguments.front(), node), {1, 0, 0});
    case collect:
      return {.length = of(call.arguments.front(), node).length, .items = rows()};
    case sketch:
      if (call.function != ir::AggregateFunction::approx_frequency) break;
      return {.length = of(call.arguments.front(), node).length, .items = call.sketch.top};
    case first_to_leave:
    case count:
    case sum:
    case statistic:
    case host:
      break;
  }
  return {};
}

Extent Values::of(const Definition& definition, ir::ColumnId column) {
  return std::visit(
      ir::Overloaded{[&](const Definition::Field& field) {
                       const auto limits = declarations_.fields.find(column);
                       const bool listed = limits != declarations_.fields.end();
                       return declared(listed ? limits->second : ir::FieldLimits{}, graph_[column].type, field.name);
                     },
                     [&](const Definition::Copy& copy) {
                       return either(of(copy.value, definition.node), {copy.or_null ? 1.0 : 0.0, 0, 0});
                     },
                     [&](const Definition::Appended& list) {
                       return Extent{.length = of(list.element, definition.node).length, .items = list.times};
                     },
                     [&](const Definition::Aggregated& result) {
                       return of(result.call, definition.node, [&] { return rows_of_(definition.node); });
                     }},
      definition.how);
}

Extent Values::of(ir::ColumnId column) {
  // A device's key is known wherever it is copied to, also in a cycle.
  if (const auto key = declarations_.fields.find(column); key != declarations_.fields.end() && key->second.devices)
    return as(graph_[column].type, declared(key->second, graph_[column].type, graph_[column].name));
  const auto [entry, is_new] = columns_.try_emplace(column);
  if (const auto definitions = definitions_.columns.find(column); is_new && definitions != definitions_.columns.end()) {
    Extent extent = kNothing;
    for (const Definition& definition : definitions->second) extent = either(extent, of(definition, column));
    entry->second = extent;
  }
  return as(graph_[column].type, entry->second);
}

/// The application may set it to any value. For a string it gets the room of the longest that the queries give it.
Extent Values::of(ir::VariableId variable, ir::NodeId user) {
  Extent extent = of(graph_.variables[variable].initial, user);
  for (const Definition& set : definitions_.variables[variable]) {
    extent = either(extent, of(std::get<Definition::Copy>(set.how).value, set.node));
  }
  for (const ir::Variable::Change& change : graph_.variables[variable].changes) {
    const auto size = static_cast<double>(change.value.size());
    extent = either(extent, as(graph_.variables[variable].type, {0, size, size}));
  }
  extent.values = Limit::none();
  return extent;
}

Limit Values::keys(const std::vector<ir::ExprId>& exprs, ir::NodeId node) {
  Limit product = 1;
  for (const ir::ExprId expr : exprs) product = product * of(expr, node).values;
  return product;
}

Limit Values::rows(const ir::Fold& fold, ir::NodeId node) {
  if (const auto* held = std::get_if<ir::WindowRows>(&fold.over)) return rows_of_(held->window);
  const ir::ExprId count = std::get<ir::Range>(fold.over).count;
  const auto* size = std::get_if<ir::Call>(&graph_[count].kind);
  const bool over_list = size != nullptr && size->function == ir::Function::list_size;
  return over_list ? of(size->arguments.front(), node).items : highest(graph_, count);
}

}  // namespace eplc::optimizer::bounds
