#include "optimizer/graph_edit.h"
#include "optimizer/liveness.h"
#include "optimizer/rewrites.h"

namespace eplc::optimizer {

using namespace ir;

namespace {

bool stores_rows(const Op& op) {
  if (const auto* window = std::get_if<Window>(&op)) return !window->pass_through;
  if (const auto* aggregate = std::get_if<Aggregate>(&op)) return aggregate->report == Aggregate::Report::each_row;
  return is_one_of<Join, Hold, Snapshot, Arrange>(op);
}

}  // namespace

Graph narrow_stored_rows(Graph graph) {
  const Liveness found = liveness_of(graph);
  GraphEdit edit(graph);
  for (const NodeId id : graph.nodes.ids()) {
    if (!found.live[id] || !stores_rows(graph[id].op)) continue;
    for (std::size_t input = 0; input < graph[id].inputs.size(); ++input) {
      Schema kept = graph[graph[id].inputs[input]].output;
      if (std::erase_if(kept, [&](ColumnId column) { return !found.taken[id].contains(column); }) != 0) {
        edit.insert_before(id, input, Project{}, kept, graph[id].where);
      }
    }
  }
  return edit.finish();
}

}  // namespace eplc::optimizer
