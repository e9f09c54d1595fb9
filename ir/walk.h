#pragma once

#include <functional>
#include <set>
#include <string_view>
#include <vector>

#include "ir/graph.h"

namespace eplc::ir {

using ColumnSet = std::set<ColumnId>;

/// `filter`, `window`, ...
std::string_view kind_name(const Op& op);

/// Visits the expressions that an operator, or an expression, holds directly.
void for_each_expr(Op& op, const std::function<void(ExprId&)>& visit);
void for_each_operand(ExprKind& kind, const std::function<void(ExprId&)>& visit);
std::vector<ExprId> exprs_of(const Op& op);
std::vector<ExprId> operands_of(const ExprKind& kind);

/// The expressions under `roots`, each once, operands first.
std::vector<ExprId> subexpressions(const Graph& graph, const std::vector<ExprId>& roots);

/// Rebuilds `root` from the leaves up. `change` sees each expression once, with its operands already rebuilt, and
/// returns it or another. What does not change keeps its id.
ExprId rewrite(Graph& graph, ExprId root, const std::function<ExprId(ExprId)>& change);

/// The columns that an expression takes from around it: not those that its own `Let` and `Fold` bind.
ColumnSet columns_read(const Graph& graph, ExprId root);

/// The columns that an operator computes, and so may add to its output. A `Source`, a `Stream` and a `Receive`
/// compute none: they have their output.
std::vector<ColumnId> columns_defined(const Graph& graph, const Op& op);

/// The columns of the rows that a window holds: those of its input, or of its output if it has no input.
Schema stored_columns(const Graph& graph, NodeId window);

/// The operands of `a and b and c`; of anything else, itself.
std::vector<ExprId> conjuncts(const Graph& graph, ExprId condition);

/// The graph with just these nodes, in this order, and every reference to a node renumbered.
/// Nothing that stays may refer to a node that goes.
Graph with_nodes(const Graph& graph, const std::vector<NodeId>& order);

}  // namespace eplc::ir
