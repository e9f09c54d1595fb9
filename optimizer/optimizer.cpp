#include "optimizer/optimizer.h"

#include "ir/walk.h"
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

// An output without a name stands for the readers to come.
ir::Graph optimize_apart(ir::Graph graph) {
  for (const ir::NodeId id : graph.nodes.ids()) {
    const ir::Node& node = graph[id];
    const auto* stream = std::get_if<ir::Stream>(&node.op);
    if (stream == nullptr || stream->lane != ir::Stream::Lane::events || stream->is_virtual) continue;
    if (node.inputs.size() == 1 && ir::is_one_of<ir::Source>(graph[node.inputs.front()].op)) continue;
    ir::Sink reader;
    for (const ir::ColumnId column : node.output) reader.fields.push_back({graph[column].name, column});
    graph.nodes.add({std::move(reader), {id}, {}, node.where, graph.statements.ids().back()});
  }
  graph = optimize(graph, Rewrites::unshared);
  std::vector<ir::NodeId> kept = graph.nodes.ids();
  std::erase_if(kept, [&](ir::NodeId id) {
    const auto* sink = std::get_if<ir::Sink>(&graph[id].op);
    return sink != nullptr && sink->name.empty();
  });
  return ir::with_nodes(graph, kept);
}

}  // namespace eplc::optimizer
