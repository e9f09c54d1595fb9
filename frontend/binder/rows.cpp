#include "frontend/binder/rows.h"

#include "ir/analysis.h"
#include "ir/walk.h"

namespace eplc::frontend {
namespace {

using Aggregate = ir::AggregateFunction;

/// Rewrites an expression inside a fold from stand-ins to the window's columns. Inside, those hide the same columns of
/// an outer row of that window, so `outside` gets names for what is read of it.
ExprId in_window_columns(Binder& b, const Rows& rows, ExprId inside, Assignments& outside) {
  const ir::ColumnSet read = ir::columns_read(b.graph, inside);
  std::map<ExprId, ExprId> hidden;
  std::map<ExprId, ExprId> stand_ins;
  for (const auto& [stand_in, stored] : rows.stand_ins) {
    stand_ins[b.ref(stand_in)] = stored;
    if (!read.contains(*b.as_column(stored))) continue;
    outside.push_back({b.column("outer", b.type(stored)), stored});
    hidden[stored] = b.ref(outside.back().column);
  }
  inside = b.substitute(inside, hidden);
  const bool folds_again =
      ir::effects_of(b.graph, std::vector{inside}).nodes.contains(std::get<ir::WindowRows>(rows.over).window);
  return folds_again ? b.with(rows.stand_ins, inside) : b.substitute(inside, stand_ins);
}

}  // namespace

ExprId fold(Binder& b, const Rows& rows, ir::AggregateCall call, ir::Type type) {
  call.filter = b.both(rows.filter, call.filter);
  Assignments lets = rows.lets;
  if (!rows.stand_ins.empty()) {
    for (ExprId& argument : call.arguments) argument = in_window_columns(b, rows, argument, lets);
    if (call.filter) call.filter = in_window_columns(b, rows, *call.filter, lets);
  }
  return b.with(lets, b.add(ir::Fold{rows.over, std::move(call)}, type));
}

ExprId count_rows(Binder& b, const Rows& rows, std::optional<ExprId> filter) {
  return fold(b, rows, {.function = Aggregate::count, .filter = filter}, ir::kLong);
}

Value pick_row(Binder& b, const Rows& rows, Aggregate function, const Value& value) {
  return map(b, value, [&](ExprId part) { return fold(b, rows, {function, {part}}, b.type(part)); });
}

Value collect_rows(Binder& b, const Rows& rows) {
  return map_to_lists(b, rows.element, [&](ExprId part) {
    return fold(b, rows, {Aggregate::collect, {part}}, ir::list_of(b.type(part)));
  });
}

ir::Schema columns_bound_by(const Binder& b, const Rows& rows) {
  ir::Schema columns;
  if (const auto* range = std::get_if<ir::Range>(&rows.over)) {
    columns.push_back(range->index);
  } else if (rows.stand_ins.empty()) {
    columns = ir::stored_columns(b.graph, std::get<ir::WindowRows>(rows.over).window);
  }
  for (const ir::Assignment& let : rows.lets) columns.push_back(let.column);
  for (const ir::Assignment& stand_in : rows.stand_ins) columns.push_back(stand_in.column);
  return columns;
}

Rows rows_of_window(Binder& b, const StreamInfo& stream) {
  Rows rows{ir::WindowRows{*stream.window}};
  rows.element = copy_row(b, stream.row, rows.stand_ins);
  return rows;
}

Rows null_if_none(Binder& b, Rows rows) {
  rows.origin = b.only_if(b.test(Function::greater, {count_rows(b, rows), b.int64(0)}), b.boolean(true));
  return rows;
}

Rows rows_of_list(Binder& b, const Value& list) {
  Rows rows{.origin = list.id};
  const Value shared = map(b, list, [&](ExprId part) { return b.share(part, rows.lets); });
  const ColumnId index = b.column("i", ir::kInt);
  rows.over = ir::Range{index, b.call(Function::list_size, {shared.id}, ir::kInt)};
  rows.element = element_at(b, shared, b.ref(index));
  return rows;
}

Value sorted_by(Binder& b, const Value& list, ExprId keys, bool descending) {
  // Falling order with ties as they came is the rising order of the reversed list, reversed.
  const auto reversed = [&](const Value& items) { return descending ? reverse_list(b, items) : items; };
  const ExprId order = b.call(Function::list_order, {reversed(plain(b, keys)).id}, ir::list_of(ir::kInt));
  Rows rows = rows_of_list(b, plain(b, order));
  const Value shared = map(b, reversed(list), [&](ExprId part) { return b.share(part, rows.lets); });
  rows.element = element_at(b, shared, rows.element.id);
  return reversed(collect_rows(b, rows));
}

Value reverse_list(Binder& b, const Value& list) {
  return map(b, list, [&](ExprId part) {
    Rows rows;
    const Value shared = plain(b, b.share(part, rows.lets));
    const ir::Range range{b.column("i", ir::kInt), b.call(Function::list_size, {shared.id}, ir::kInt)};
    const ExprId last = b.apply(Function::subtract, {range.count, b.int32(1)});
    rows.over = range;
    rows.element = element_at(b, shared, b.apply(Function::subtract, {last, b.ref(range.index)}));
    return collect_rows(b, rows).id;
  });
}

}  // namespace eplc::frontend
