#pragma once

#include <optional>

#include "ir/graph.h"

// A monotone chain is a number under steps that keep or reverse its order: `sqrt(cast(n)) / 1000`. Only correctly
// rounded operations are steps, since no libm promises that `log` or `exp` is monotone to the last bit.
namespace eplc::optimizer {

/// The number at the bottom of the chain that `expr` is; itself if it is no step.
ir::ExprId chain_base(const ir::Graph& graph, ir::ExprId expr);

/// Whether the chain takes a root or widens its base, which is what makes it worth dropping.
bool is_costly_chain(const ir::Graph& graph, ir::ExprId expr);

/// For a comparison of a costly chain with a constant, comparisons of its base that are true, false and null for
/// exactly the same values. For anything else, `expr`.
ir::ExprId compare_base(ir::Graph& graph, ir::ExprId expr);

/// `condition` in terms of what `definition` is computed from, if it uses `column` only by such comparisons.
/// The base of `definition` must be a column.
std::optional<ir::ExprId> without_column(ir::Graph& graph, ir::ExprId condition, ir::ColumnId column,
                                         ir::ExprId definition);

}  // namespace eplc::optimizer
