#include <algorithm>

#include "ir/walk.h"
#include "optimizer/expressions.h"
#include "optimizer/graph_edit.h"
#include "optimizer/rewrites.h"

namespace eplc::optimizer {

using namespace ir;

namespace {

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

/// No row is removed any more, so none has to be found by its serial. False if something else reads that.
bool forget_identities(const Graph& graph, const Window& window, Aggregate& aggregate) {
  Aggregate without = aggregate;
  for (Aggregate::Result& result : without.results) result.call.identity.clear();
  const auto reads_serial = [&](ExprId id) {
    return window.serial && columns_read(graph, id).contains(*window.serial);
  };
  if (std::ranges::any_of(exprs_of(without), reads_serial)) return false;
  aggregate = std::move(without);
  return true;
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
    if (!can_start_afresh(aggregate) || !forget_identities(graph, *window, aggregate)) continue;
    window->pass_through = true;
    aggregate.lifetime = Aggregate::Lifetime::batch;
  }
  return graph;
}

}  // namespace eplc::optimizer
