#include "optimizer/graph_edit.h"

#include <algorithm>

#include "ir/walk.h"

namespace eplc::optimizer {

using namespace ir;

NodeId GraphEdit::insert_before(NodeId consumer, std::size_t input, Op op, Schema output, Span where) {
  const NodeId producer = graph_[consumer].inputs[input];
  const NodeId added = graph_.nodes.add({std::move(op),
                                         {producer},
                                         std::move(output),
                                         where,
                                         graph_[consumer].statement,
                                         output_context(graph_, producer)});
  graph_.nodes[consumer].inputs[input] = added;
  before_[consumer].push_back(added);
  return added;
}

NodeId GraphEdit::attach(NodeId producer, Op op, Span where) {
  const NodeId added = graph_.nodes.add(
      {std::move(op), {producer}, {}, where, graph_[producer].statement, output_context(graph_, producer)});
  after_[producer].push_back(added);
  return added;
}

Graph GraphEdit::finish() const {
  std::vector<NodeId> order;
  for (const NodeId id : original_) {
    if (before_.contains(id)) std::ranges::copy(before_.at(id), std::back_inserter(order));
    if (!removed_.contains(id)) order.push_back(id);
    if (after_.contains(id)) std::ranges::copy(after_.at(id), std::back_inserter(order));
  }
  return with_nodes(graph_, order);
}

bool has(const Schema& schema, ColumnId column) { return std::ranges::find(schema, column) != schema.end(); }

std::set<NodeId> shared_state(const Graph& graph) {
  std::set<NodeId> shared;
  for (const Node& node : graph.nodes) shared.merge(effects_of(graph, node.op).nodes);
  return shared;
}

}  // namespace eplc::optimizer
