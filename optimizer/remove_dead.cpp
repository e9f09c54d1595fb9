#include "optimizer/expressions.h"
#include "optimizer/graph_edit.h"
#include "optimizer/liveness.h"
#include "optimizer/rewrites.h"

namespace eplc::optimizer {

using namespace ir;

Graph remove_dead(Graph graph) {
  Liveness found = liveness_of(graph);
  GraphEdit edit(graph);
  for (const NodeId id : graph.nodes.ids()) {
    if (!found.live[id]) {
      edit.remove(id);
      continue;
    }
    Node& node = graph.nodes[id];
    node.op = std::move(found.pruned[id]);
    std::erase_if(node.output, [&](ColumnId column) { return !found.delivered[id].contains(column); });
    const auto* prior = std::get_if<Prior>(&node.op);
    if (prior != nullptr && prior->lags.empty() && !must_evaluate(graph, prior->partition_by)) node.op = Project{};
  }
  for (Context& context : graph.contexts) {
    std::erase_if(context.properties, [&](ColumnId column) { return !found.properties.contains(column); });
    if (context.number && !has(context.properties, *context.number)) context.number.reset();
  }
  return edit.finish();
}

}  // namespace eplc::optimizer
