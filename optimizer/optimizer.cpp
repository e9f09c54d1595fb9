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
      share_common_work,
  };
  ir::Graph result = graph;
  for (const auto rewrite : kRewrites) {
    const bool left_out = (rewrites == Rewrites::unshared && rewrite == share_common_work) ||
                          (rewrites == Rewrites::exact_streams && rewrite == drop_monotone_functions);
    if (!left_out) result = rewrite(std::move(result));
  }
  return result;
}

}  // namespace eplc::optimizer
