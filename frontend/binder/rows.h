#pragma once

#include <optional>
#include <variant>

#include "frontend/binder/expressions.h"

// Subqueries, table access and enumeration methods: all are folds over some rows.
namespace eplc::frontend {

/// Rows that an expression can visit. Nothing is computed until they are folded, so `W.where(...).countOf()` is one
/// filtered fold, which can use an index.
struct Rows {
  std::variant<ir::WindowRows, ir::Range> over;
  /// What each row stands for.
  Value element;
  std::optional<ExprId> filter;
  /// What `over` and `element` need around them.
  Assignments lets;
  /// For a window that others read too: `element` is in columns of its own, which these map to the window's.
  Assignments stand_ins;
  /// Where this is null, so is an enumeration method: their array, or `null_if_none`.
  std::optional<ExprId> origin;
};

// rows.cpp
ExprId fold(Binder& b, const Rows& rows, ir::AggregateCall call, ir::Type type);
ExprId count_rows(Binder& b, const Rows& rows, std::optional<ExprId> filter = std::nullopt);
/// Folds each expression of `value` with an aggregate that picks one row: `only`, `first`, `last`.
Value pick_row(Binder& b, const Rows& rows, ir::AggregateFunction function, const Value& value);
/// The elements, as an array.
Value collect_rows(Binder& b, const Rows& rows);
/// The columns that `element` may read only inside a fold.
ir::Schema columns_bound_by(const Binder& b, const Rows& rows);
Rows rows_of_window(Binder& b, const StreamInfo& stream);
/// Esper takes a subquery, a named window or a table without rows for a null array.
Rows null_if_none(Binder& b, Rows rows);
Rows rows_of_list(Binder& b, const Value& list);
Value reverse_list(Binder& b, const Value& list);
/// The elements of `list` in the order of `keys`, a list as long. Equal keys keep their order.
Value sorted_by(Binder& b, const Value& list, ExprId keys, bool descending);

// subquery.cpp
Value bind_subquery(Binder& b, const Scope& scope, const ast::Select& select);
ExprId bind_exists(Binder& b, const Scope& scope, const ast::Select& select);
ExprId bind_quantified_subquery(Binder& b, const Scope& scope, const Value& left, const ast::expr::Quantified& test,
                                const ast::Select& select);
Rows rows_of_subquery(Binder& b, const Scope& scope, const ast::Select& select);
/// The row of a table that has these keys.
Value bind_table_row(Binder& b, const Scope& scope, const StreamInfo& table, Arguments keys);

// enumeration.cpp
bool is_enumeration_method(std::string_view name);
std::vector<std::string> enumeration_method_names();
Value bind_enumeration(const Invocation& call, const ast::Expr& receiver);

}  // namespace eplc::frontend
