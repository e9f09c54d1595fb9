#pragma once

#include <map>
#include <optional>
#include <vector>

#include "ir/graph.h"
#include "ir/walk.h"

// Making and recognising expressions. Adding one moves the others, so the recognisers return copies.
namespace eplc::optimizer {

ir::ExprId make_literal(ir::Graph& graph, ir::Value value, ir::Type type, ir::Span where);
ir::ExprId make_column(ir::Graph& graph, ir::ColumnId column, ir::Span where);
/// It takes the span of its first operand.
ir::ExprId make_call(ir::Graph& graph, ir::Function function, std::vector<ir::ExprId> operands, ir::Type type);
/// `a and b and c`; nothing of no conditions.
std::optional<ir::ExprId> make_conjunction(ir::Graph& graph, const std::vector<ir::ExprId>& conditions);

std::optional<ir::Value> as_literal(const ir::Graph& graph, ir::ExprId id);
std::optional<ir::ColumnId> as_column(const ir::Graph& graph, ir::ExprId id);
std::optional<ir::Call> as_call(const ir::Graph& graph, ir::ExprId id);
bool is_call(const ir::Graph& graph, ir::ExprId id, ir::Function function);
ir::FunctionInfo info_of(const ir::Graph& graph, const ir::Call& call, ir::Type result);

/// The conditions that must all be true for `condition` to be: it looks through `and` and `is_true`.
std::vector<ir::ExprId> requirements(const ir::Graph& graph, ir::ExprId condition);

/// Whether two expressions are written alike from literals, columns and built-in functions.
bool alike(const ir::Graph& graph, ir::ExprId a, ir::ExprId b);

/// Whether evaluating them can be noticed: it may fail the row, or calls a host function that is not pure.
/// Running out of room for text does not count, since less work only makes that rarer.
bool must_evaluate(const ir::Graph& graph, const std::vector<ir::ExprId>& roots);

/// Whether they may be evaluated anywhere, at any time, and any number of times.
bool can_move(const ir::Graph& graph, const std::vector<ir::ExprId>& roots);

ir::ColumnSet columns_read(const ir::Graph& graph, const std::vector<ir::ExprId>& roots);

using Definitions = std::map<ir::ColumnId, ir::ExprId>;

/// With each column replaced by its definition. No `Fold` under `root` may hide one of those columns.
ir::ExprId substitute(ir::Graph& graph, ir::ExprId root, const Definitions& definitions);

/// Applies `ir::rewrite` to every expression of every node.
void rewrite_all(ir::Graph& graph, const std::function<ir::ExprId(ir::ExprId)>& change);

}  // namespace eplc::optimizer
