#include <algorithm>

#include "optimizer/expressions.h"
#include "optimizer/graph_edit.h"
#include "optimizer/rewrites.h"

namespace eplc::optimizer {

using namespace ir;

namespace {

bool is_identity(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  if (node.inputs.size() != 1 || node.inputs.front() > id) return false;
  const NodeId input = node.inputs.front();
  if (!std::ranges::is_permutation(node.output, graph[input].output)) return false;
  if (const auto* stream = as<Stream>(graph, id))
    return stream->lane == Stream::Lane::events && as<Source>(graph, input) != nullptr;
  const auto* project = as<Project>(graph, id);
  return project != nullptr && std::ranges::all_of(project->columns, [&](const Assignment& assignment) {
           return as_column(graph, assignment.value) == assignment.column;
         });
}

/// A window that never removes a row only passes rows on, unless someone looks at those it holds.
void replace_unread_windows(Graph& graph) {
  const std::set<NodeId> shared = shared_state(graph);
  for (const NodeId id : graph.nodes.ids()) {
    const auto* window = as<Window>(graph, id);
    if (window == nullptr || shared.contains(id) || graph[id].inputs.empty()) continue;
    if (window->retention.empty() && window->peeks.empty() && !window->serial &&
        !must_evaluate(graph, window->group_by)) {
      graph.nodes[id].op = Project{};
    }
  }
}

/// `istream` changes nothing where no row would be removed even if that were asked for.
void replace_idle_picks(Graph& graph) {
  Graph asking = graph;
  for (Node& node : asking.nodes) {
    if (is_one_of<Pick>(node.op)) node.op = Pick{Pick::Rows::removed};
  }
  const Table<NodeId, Shape> shapes = shapes_of(asking);
  for (Node& node : graph.nodes) {
    const auto* pick = std::get_if<Pick>(&node.op);
    if (pick != nullptr && pick->rows == Pick::Rows::inserted && !shapes[node.inputs.front()].removes)
      node.op = Project{};
  }
}

/// Consumers are served in the order of nodes, so those of `id` must fall where it stood among its siblings.
bool keeps_order(NodeId id, const std::vector<NodeId>& siblings, const std::vector<NodeId>& consumers) {
  return std::ranges::all_of(siblings, [&](NodeId sibling) {
    return sibling == id || consumers.empty() ||
           (sibling < id ? sibling < consumers.front() : sibling > consumers.back());
  });
}

}  // namespace

Graph remove_identities(Graph graph) {
  replace_unread_windows(graph);
  replace_idle_picks(graph);
  Consumers consumers = consumers_of(graph);
  GraphEdit edit(graph);
  for (const NodeId id : graph.nodes.ids()) {
    if (!is_identity(graph, id)) continue;
    const NodeId input = graph[id].inputs.front();
    std::vector<NodeId>& siblings = consumers[input];
    if (!keeps_order(id, siblings, consumers[id])) continue;
    for (const NodeId consumer : consumers[id]) std::ranges::replace(graph.nodes[consumer].inputs, id, input);
    siblings.insert(siblings.erase(std::ranges::find(siblings, id)), consumers[id].begin(), consumers[id].end());
    edit.remove(id);
  }
  return edit.finish();
}

}  // namespace eplc::optimizer
