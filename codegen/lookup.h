#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codegen/expr.h"
#include "ir/walk.h"

// Finding rows by a hash or a range instead of a scan. The whole condition is still tested on each row that is found.
namespace eplc::codegen {

/// The two sides of some equalities, pair by pair.
struct Equalities {
  std::vector<ir::ExprId> stored;
  std::vector<ir::ExprId> wanted;
};

/// Whether an expression is a function of the `stored` columns alone.
bool is_stored_key(const ir::Graph& graph, ir::ExprId id, const ir::ColumnSet& stored);
/// Whether it can be evaluated once, before the search.
bool is_known_before(const ir::Graph& graph, ir::ExprId id, const ir::ColumnSet& stored, const ir::ColumnSet& unknown);

/// The equalities among `conditions` between an expression of `stored` columns alone, and one that reads neither
/// those nor `unknown` ones.
Equalities equalities_in(const ir::Graph& graph, const std::vector<ir::ExprId>& conditions, const ir::Schema& stored,
                         const ir::ColumnSet& unknown = {});

/// `hash_of(values...)`.
std::string hash_of(const Exprs& exprs, const std::vector<ir::ExprId>& values);

/// Rows that can be searched: `name` is a member of `scope` with `slots()`.
struct Searchable {
  std::string name;
  Scope scope;
  const RowType& row;
};

/// A range over the slots of the rows that may satisfy the equalities. It asks for the index that it needs.
std::string slots_matching(const Exprs& exprs, const Searchable& rows, const Equalities& equalities);
/// The same for any conditions: by their equalities, or else by a range.
std::string slots_for(const Exprs& exprs, const Searchable& rows, const std::vector<ir::ExprId>& conditions,
                      const ir::ColumnSet& unknown);
std::string slots_for(const Exprs& exprs, const Searchable& rows, std::optional<ir::ExprId> condition);
std::string window_slots(const Exprs& exprs, ir::NodeId window, std::optional<ir::ExprId> condition);

/// Whether every search so far has been by equalities on just these columns.
bool is_only_searched_by(Program& program, const Searchable& rows, const std::vector<ir::ExprId>& keys);

/// The columns, sorted, if each expression is one.
std::optional<ir::Schema> plain_columns(const ir::Graph& graph, const std::vector<ir::ExprId>& ids);

/// Declares the indexes that have been asked for on `rows`.
void declare_indexes(Program& program, const Searchable& rows, ir::StatementId statement, const std::string& room);

/// Adds the row `object` in `slot` to them, or takes it out, as `change` says.
std::string update_indexes(const Exprs& exprs, const Searchable& rows, std::string_view change,
                           std::string_view object);

}  // namespace eplc::codegen
