#pragma once

#include "ir/graph.h"

// The rewrites, each in the file of its name. None changes a row, its time or its order, which rows fail, or how
// often a host function that is not pure is called.
namespace eplc::optimizer {

/// Computes what is known before any event: `x > 2 * 5 and true` becomes `x > 10`.
ir::Graph fold_constants(ir::Graph graph);

/// Answers a subquery from a running aggregate on its window: `count(*) over W where W.k = k` becomes a lookup of
/// group `k`.
ir::Graph index_subqueries(ir::Graph graph);

/// Drops the operators that no output depends on and the columns that nothing reads. Sources stay.
ir::Graph remove_dead(ir::Graph graph);

/// Drops the operators that change nothing: a projection that only passes columns on, `istream` where no row is
/// removed, a `keepall` window whose rows nothing reads, and a stream that only hands on the events of its source.
ir::Graph remove_identities(ir::Graph graph);

/// Joins two projections in a row where one of them only renames, and such a projection with the sink after it.
ir::Graph merge_projections(ir::Graph graph);

/// Compares before a monotone function, not after it: for an int, `sqrt(n) <= 3` becomes `n >= 0 and n <= 9`.
/// A column that is only ever compared with constants travels as the function's operand.
ir::Graph drop_monotone_functions(ir::Graph graph);

/// Computes the cheap part of a projection apart where it narrows the row: `sqrt(x*x + y*y)` becomes the sum, then
/// the root.
ir::Graph split_projections(ir::Graph graph);

/// Moves each condition towards its source: `project(a + b as s, a) → filter(a > 0)` becomes filter, then project.
/// It stops wherever a rejected row would still be seen, as in a count window, where it takes a slot.
ir::Graph push_filters_down(ir::Graph graph);

/// Aggregates the rows of a batch as they come, so that the window stores none.
ir::Graph stream_batches(ir::Graph graph);

/// Where an operator stores rows of a shared edge, projects away the columns that only other consumers read.
ir::Graph narrow_stored_rows(ir::Graph graph);

/// Computes once what several statements have in common, from their sources on: two that differ only in `having` share
/// their filter, window and aggregate. Each output keeps its rows, but those of different outputs may change places.
ir::Graph share_common_work(ir::Graph graph);

}  // namespace eplc::optimizer
