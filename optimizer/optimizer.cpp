#include "optimizer/optimizer.h"

#include "optimizer/rewrites.h"

namespace eplc::optimizer {

ir::Graph optimize(const ir::Graph& graph, Rewrites rewrites) {
  static constexpr ir::Graph (*kRewrites[])(ir::Graph) = {
      fold_constants,
      index_subqueries,
      // The next ones stop at a column that is read, or an edge that is shared, so the dead go first.
      remove_dead,
      remove_identities,
      merge_projections,
      drop_monotone_functions,
      remove_dead,
      split_projections,
      push_filters_down,
      remove_dead,
      stream_batches,
      remove_identities,
      narrow_stored_rows,
  };
  ir::Graph result = graph;
  for (const auto rewrite : kRewrites) {
    if (rewrite != drop_monotone_functions || rewrites == Rewrites::all) result = rewrite(std::move(result));
  }
  return result;
}

}  // namespace eplc::optimizer
