#include "placement/fleet/partials.h"

#include <algorithm>

#include "ir/diagnostics.h"
#include "ir/printer.h"

namespace eplc::placement {

using ir::ExprId;
using ir::Function;

bool can_merge(const ir::AggregateCall& call, bool one_by_one) {
  using enum ir::AggregateFunction;
  if (call.function != first && call.function != last) return ir::info(call.function).splits;
  return one_by_one && call.offset == 0 && !call.filter && !call.distinct;
}

ExprId Partials::add_key(const std::string& name, ExprId value) {
  const auto* read = std::get_if<ir::ColumnRef>(&s_.graph[value].kind);
  const ir::ColumnId column = read != nullptr ? read->column : s_.column(name, s_.graph[value].type);
  if (read == nullptr) lift.columns.push_back({column, value});
  if (std::ranges::count(columns, column) == 0) {
    columns.push_back(column);
    combine.keys.push_back(s_.read(column));
  }
  return s_.read(column);
}

void Partials::keep_order() {
  const ExprId first = add_part(Kind::least, {{"first_seen", s_.stamp()}}).front();
  combine.order = std::get<ir::ColumnRef>(s_.graph[first].kind).column;
}

ir::AggregateCall Partials::add_beginning(std::int64_t stay_ms) {
  const ExprId now = s_.expr(ir::Now{}, ir::kLong);
  const ExprId leaves = s_.call(Function::add, {now, s_.number(stay_ms)}, ir::kLong);
  return {.function = ir::AggregateFunction::min,
          .arguments = {s_.read(combine.order.value()),
                        add_part(Kind::greatest, {{"empty_from", s_.first_stamp(leaves)}}).front()},
          .merges = true};
}

ir::AggregateCall Partials::add_call(const ir::AggregateCall& call) {
  using enum ir::AggregateFunction;
  const ExprId always = s_.expr(ir::Literal{true}, ir::kBoolean);
  if (call.arguments.empty())
    return {.function = count, .arguments = {add_count(call.filter.value_or(always))}, .merges = true};
  ExprId value = call.arguments.front();
  const ir::Type type = s_.graph[value].type;
  if (call.filter) value = s_.call(Function::choose, {*call.filter, value, s_.expr(ir::Literal{}, type)}, type);
  if (call.function == min) return {min, add_part(Kind::least, {{"least", value}})};
  if (call.function == max) return {max, add_part(Kind::greatest, {{"greatest", value}})};
  // A value that comes again changes nothing, so each goes once.
  if (call.distinct || call.function == approx_distinct) {
    counted.push_back(value);
    return {.function = call.function,
            .arguments = {add_key("value", value)},
            .distinct = call.distinct,
            .sketch = call.sketch};
  }
  if (call.function == first || call.function == last) {
    const bool newest = call.function == last;
    const auto part = add_part(newest ? Kind::greatest : Kind::least, {{"seen", s_.stamp()}, {"value", value}});
    return {newest ? max_by : min_by, {part.back(), part.front()}};
  }
  if (call.function == sum && ir::is_integer(type)) return {sum, add_part(Kind::sum, {{"sum", value}})};
  ir::AggregateCall merge{.function = call.function, .merges = true};
  if (call.function != sum) merge.arguments.push_back(add_count(is_present(value)));
  if (call.function != count) add_sum("sum", s_.as(ir::kDouble, value), merge.arguments);
  if (call.function == stddev) {
    add_sum("squares", s_.call(Function::multiply, {value, value}, ir::kDouble), merge.arguments);
    add_sum("square_errors", s_.call(Function::square_error, {value}, ir::kDouble), merge.arguments);
  }
  return merge;
}

std::vector<ExprId> Partials::add_part(Kind kind, const Values& values) {
  std::string text = std::to_string(ir::index(kind));
  for (const auto& [name, value] : values) text += ' ' + ir::print(s_.graph, value);
  const auto [entry, is_new] = known_.try_emplace(text);
  if (!is_new) return entry->second;
  ir::Combine::Part& part = combine.parts.emplace_back(ir::Combine::Part{kind});
  for (const auto& [name, value] : values) {
    const ir::ColumnId column = s_.column(name, s_.graph[value].type);
    lift.columns.push_back({column, value});
    columns.push_back(column);
    part.columns.push_back(column);
    entry->second.push_back(s_.read(column));
  }
  return entry->second;
}

ExprId Partials::add_count(ExprId counts) {
  return add_part(Kind::sum, {{"count", s_.call(Function::choose, {counts, s_.number(1), s_.number(0)}, ir::kLong)}})
      .front();
}

void Partials::add_sum(const std::string& name, ExprId value, std::vector<ExprId>& arguments) {
  const auto sum = add_part(Kind::exact_sum, {{name, value}, {name + "_rest", s_.expr(ir::Literal{0.0}, ir::kDouble)}});
  arguments.insert(arguments.end(), sum.begin(), sum.end());
}

ExprId Partials::is_present(ExprId value) {
  return s_.call(Function::logical_not, {s_.call(Function::is_null, {value}, ir::kBoolean)}, ir::kBoolean);
}

}  // namespace eplc::placement
