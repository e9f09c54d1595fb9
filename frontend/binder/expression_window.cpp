// `#expr` and `#expr_batch`: windows that a condition over their own rows decides.
#include <array>

#include "frontend/binder/aggregation.h"
#include "frontend/binder/input.h"

namespace eplc::frontend {

ir::KeepWhile bind_expression_window(const Invocation& view, bool batches) {
  Binder& b = view.b;
  using Mode = ir::KeepWhile::Mode;
  ir::KeepWhile keep{.mode = batches ? Mode::batch_with_row : Mode::slide};
  if (view.arguments.size() == 2) {
    const auto with_row = b.constant<bool>(bind_as(b, {}, view.arguments[1], ir::kBoolean, view.role()));
    if (!with_row)
      refuse(view.arguments[1].where, "whether a batch takes the row that ends it must be constant",
             "write true or false");
    if (!*with_row) keep.mode = Mode::batch_before_row;
  }
  const Value& row = view.scope.rows.front().value;
  std::vector<Row> names{{"oldest_event", copy_row(b, row, keep.oldest)},
                         {"newest_event", copy_row(b, row, keep.newest)}};
  for (const auto& [name, type] : std::array<std::pair<const char*, ir::Type>, 4>{{{"oldest_timestamp", ir::kLong},
                                                                                   {"newest_timestamp", ir::kLong},
                                                                                   {"current_count", ir::kInt},
                                                                                   {"expired_count", ir::kInt}}}) {
    keep.extent.push_back(b.column(name, type));
    names.push_back({name, plain(b, b.ref(keep.extent.back()))});
  }
  const auto tally = [&](const Reduction& reduction) {
    if (reduction.takes_other_rows() || reduction.call.ever) {
      unsupported(b.here, "this aggregate in the condition of a window", "use one of the rows that the window holds");
    }
    keep.tallies.push_back({b.column(reduction.name, reduction.type), reduction.call});
    return b.ref(keep.tallies.back().column);
  };
  const Scope scope = view.scope.with(std::move(names));
  keep.condition = bind_as(b, scope.claimed_by([&](const ast::Expr& e, const Scope&) -> std::optional<Value> {
    if (!is_aggregate(b, e)) return std::nullopt;
    return bind_aggregate(b, view.scope, e, &row, tally);
  }),
                           view.arguments[0], ir::kBoolean, "the condition of a window");
  return keep;
}

}  // namespace eplc::frontend
