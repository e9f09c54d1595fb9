#include <algorithm>

#include "optimizer/expressions.h"
#include "optimizer/graph_edit.h"
#include "optimizer/rewrites.h"

namespace eplc::optimizer {

using namespace ir;

namespace {

bool is_lone_batch(const Window& window) {
  return window.retention.size() == 1 && std::holds_alternative<KeepBatch>(window.retention.front()) &&
         window.group_by.empty() && window.peeks.empty() && !window.serial;
}

/// Whether forgetting a batch is the same as having its rows removed one by one.
bool can_start_afresh(const Aggregate& aggregate) {
  return aggregate.report == Aggregate::Report::changed_groups && aggregate.lifetime == Aggregate::Lifetime::running &&
         std::ranges::none_of(aggregate.results,
                              [](const Aggregate::Result& result) { return result.call.ever || result.call.host; });
}

/// The aggregate that alone receives the rows of `id`, if nothing on the way can tell when it gets them.
std::optional<NodeId> sole_aggregate(const Graph& graph, const Consumers& consumers, NodeId id) {
  while (consumers[id].size() == 1) {
    id = consumers[id].front();
    if (!can_move(graph, exprs_of(graph[id].op))) break;
    if (is_one_of<Aggregate>(graph[id].op)) return id;
    if (!is_one_of<Filter, Project>(graph[id].op)) break;
  }
  return std::nullopt;
}

}  // namespace

Graph stream_batches(Graph graph) {
  const Consumers consumers = consumers_of(graph);
  const std::set<NodeId> shared = shared_state(graph);
  const Table<NodeId, Shape> shapes = shapes_of(graph);
  for (const NodeId id : graph.nodes.ids()) {
    auto* window = std::get_if<Window>(&graph.nodes[id].op);
    if (window == nullptr || !is_lone_batch(*window) || shared.contains(id)) continue;
    const std::optional<NodeId> end = sole_aggregate(graph, consumers, id);
    if (!end || shared.contains(*end) || shapes[*end].removes) continue;
    auto& aggregate = std::get<Aggregate>(graph.nodes[*end].op);
    if (!can_start_afresh(aggregate)) continue;
    window->pass_through = true;
    aggregate.lifetime = Aggregate::Lifetime::batch;
  }
  return graph;
}

}  // namespace eplc::optimizer
