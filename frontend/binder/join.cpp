// Inner, outer and unidirectional joins.
#include <algorithm>

#include "frontend/binder/input.h"
#include "frontend/binder/statements.h"
#include "frontend/input_limits.h"
#include "ir/walk.h"

namespace eplc::frontend {
namespace {

using JoinKind = ir::Join::Kind;

JoinKind kind_of(ast::From::Join join) {
  switch (join) {
      // clang-format off
    case ast::From::Join::inner: return JoinKind::inner;
    case ast::From::Join::left: return JoinKind::left;
    case ast::From::Join::right: return JoinKind::right;
    case ast::From::Join::full: return JoinKind::full;
      // clang-format on
  }
  throw ir::Bug("unknown join");
}

bool is_table(const Input& input) { return input.stored() && input.stored()->kind == StreamInfo::Kind::table; }

/// The stream's rows are stored by the join unless they only trigger it, or stand in a table.
void place_side(Binder& b, const ast::From& from, Input& input, bool is_only_stream, ir::Join::Side& side) {
  if (input.slide) unsupported(from.where, "a slide in a join", "insert its rows into a stream first");
  if (input.in_place) {
    if (from.unidirectional) refuse(from.where, "a table cannot be unidirectional", "it never triggers a join");
    side.table = input.stored()->window;
    return;
  }
  const bool keeps_rows = input.window || input.stored();
  if (from.unidirectional && (input.window || input.summary))
    refuse(from.where, "a unidirectional stream has no window", "drop one of the two");
  side.unidirectional = from.unidirectional || (is_only_stream && !keeps_rows && !input.summary);
  if (side.unidirectional) {
    for (Reader& reader : input.readers) reader.inserts_only = true;
  } else if (input.summary || (!keeps_rows && from.windows.sql)) {
    store_rows(b, input);
  } else if (!keeps_rows) {
    refuse(from.where, "each stream of a join needs a window",
           "add one, such as #time(1 min) or #lastevent, or write 'unidirectional'");
  }
  if (!side.unidirectional) check_sees_all_rows(b, input);
  side.serial = input.serial();
}

/// An outer join may leave a side out, so whether its event is there becomes a column.
void track_presence(Binder& b, Input& input) {
  if (input.in_place) {
    const std::vector<ExprId> fields = exprs_of(input.row.value);
    std::vector<ExprId> present;
    for (std::size_t i = 1; i < fields.size(); ++i) present.push_back(b.is_present(fields[i]));
    input.row.value.id = b.only_if(b.any(std::move(present)), b.boolean(true));
  } else {
    input.row.value.id = copy(b, plain(b, b.boolean(true)), "present", input.extra).id;
  }
}

void check_sides(const std::vector<ast::From>& from, const std::vector<Input>& inputs) {
  if (from.size() > limit::kJoinedStreams) {
    refuse(from[limit::kJoinedStreams].where, fmt::format("a join may have at most {} streams", limit::kJoinedStreams),
           "join some in an earlier statement");
  }
  const auto is_full = [](const ast::From& side) { return side.join == ast::From::Join::full; };
  if (std::ranges::count_if(from, &ast::From::unidirectional) > 1 &&
      !std::all_of(from.begin() + 1, from.end(), is_full))
    refuse(from[0].where, "unidirectional streams are not stored, so two of them never meet",
           "give all but one a window");
  if (std::ranges::all_of(inputs, is_table))
    refuse(from[0].where, "nothing triggers a join of tables alone", "use 'on Trigger select'");
  for (std::size_t i = 0; i < from.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (from[i].alias && inputs[i].row.alias == inputs[j].row.alias) {
        refuse(from[i].alias->where, fmt::format("two streams are named '{}'", inputs[i].row.alias),
               "choose another name");
      }
      if (is_table(inputs[i]) && inputs[i].stored() == inputs[j].stored()) {
        unsupported(from[i].where, "a join that names one table twice", "read it with a subquery or Table[key]");
      }
    }
  }
}

/// With an outer side, each `on` ties its side to just one earlier side.
void check_outer_condition(Binder& b, ExprId on, const std::vector<Input>& inputs, std::size_t side, ir::Span where) {
  const ir::ColumnSet read = ir::columns_read(b.graph, on);
  const auto is_read = [&](const Input& input) {
    return std::ranges::any_of(columns_of(b, input.row.value), [&](ColumnId column) {
      return read.contains(column) && !is_context_property(b, column);
    });
  };
  if (std::count_if(inputs.begin(), inputs.begin() + static_cast<std::ptrdiff_t>(side), is_read) <= 1) return;
  refuse(where, "the 'on' of an outer join relates its stream to one earlier stream", "move the rest to 'where'");
}

}  // namespace

ir::Join bind_join(Binder& b, const std::vector<ast::From>& from, std::vector<Input>& inputs) {
  check_sides(from, inputs);
  const bool is_outer =
      std::ranges::any_of(from, [](const ast::From& side) { return side.join != ast::From::Join::inner; });
  const bool one_stream = std::ranges::count_if(inputs, is_table) + 1 == std::ssize(inputs);
  ir::Join join;
  Scope scope;
  for (std::size_t i = 0; i < from.size(); ++i) {
    ir::Join::Side side{kind_of(from[i].join)};
    place_side(b, from[i], inputs[i], one_stream, side);
    if (is_outer) track_presence(b, inputs[i]);
    scope.rows.push_back(inputs[i].row);
    side.on = bind_condition(b, scope, from[i].on, "'on'");
    if (is_outer && side.on) {
      check_outer_condition(b, *side.on, inputs, i, from[i].on->where);
      side.on = with_null_safe_equalities(b, *side.on, [](ExprId, ExprId) { return true; });
    }
    if (const auto filter = side.table ? inputs[i].readers[0].filter : std::nullopt) {
      if (is_outer) unsupported(from[i].where, "a filter on a table in an outer join", "move it to 'on'");
      join.where = b.both(join.where, filter);
    }
    join.sides.push_back(side);
  }
  return join;
}

}  // namespace eplc::frontend
