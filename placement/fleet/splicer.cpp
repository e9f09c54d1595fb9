#include "placement/fleet/splicer.h"

#include <algorithm>

#include "ir/walk.h"

namespace eplc::placement {

using ir::NodeId;

NodeId Splicer::add(NodeId beside, int offset, ir::Op op, std::vector<NodeId> inputs, ir::Schema output) {
  const ir::Node& other = graph[beside];
  const NodeId id = graph.nodes.add(
      {std::move(op), std::move(inputs), std::move(output), other.where, other.statement, other.context});
  order_.insert(std::ranges::find(order_, beside) + offset, id);
  return id;
}

NodeId Splicer::add_before(NodeId beside, ir::Op op, std::vector<NodeId> inputs, ir::Schema output) {
  return add(beside, 0, std::move(op), std::move(inputs), std::move(output));
}

NodeId Splicer::add_after(NodeId beside, ir::Op op, std::vector<NodeId> inputs, ir::Schema output) {
  return add(beside, 1, std::move(op), std::move(inputs), std::move(output));
}

NodeId Splicer::feed(NodeId id, ir::Op op, const ir::Schema& more) {
  const NodeId input = graph[id].inputs.front();
  ir::Schema output = graph[input].output;
  output.insert(output.end(), more.begin(), more.end());
  const NodeId added = add_before(id, std::move(op), {input}, std::move(output));
  return graph.nodes[id].inputs.front() = added;
}

NodeId Splicer::follow(NodeId id, ir::Op op, ir::Schema output) {
  const std::vector<NodeId> before = readers(id);
  const NodeId added = add_after(id, std::move(op), {id}, std::move(output));
  for (const NodeId reader : before) std::ranges::replace(graph.nodes[reader].inputs, id, added);
  return added;
}

std::vector<NodeId> Splicer::readers(NodeId id) const {
  std::vector<NodeId> found = order_;
  std::erase_if(found, [&](NodeId other) { return std::ranges::count(graph[other].inputs, id) == 0; });
  return found;
}

std::vector<NodeId> Splicer::chain_after(NodeId id) const {
  std::vector<NodeId> chain;
  do {
    const std::vector<NodeId> next = readers(id);
    if (next.size() != 1) return {};
    id = chain.emplace_back(next.front());
  } while (ir::is_one_of<ir::Filter, ir::Project>(graph[id].op));
  return chain;
}

ir::ExprId Splicer::stamp() {
  const ir::ExprId turn = as(ir::kLong, expr(ir::Turn{}, ir::kInt));
  return call(ir::Function::add, {first_stamp(expr(ir::Now{}, ir::kLong)), turn}, ir::kLong);
}

ir::ExprId Splicer::first_stamp(ir::ExprId time) {
  constexpr std::int64_t kTurnsInMillisecond = 1 << 20;
  return call(ir::Function::multiply, {time, number(kTurnsInMillisecond)}, ir::kLong);
}

std::optional<std::int64_t> Splicer::constant(std::optional<ir::ExprId> id) const {
  const auto* literal = id ? std::get_if<ir::Literal>(&graph[*id].kind) : nullptr;
  const auto* value = literal != nullptr ? std::get_if<std::int64_t>(&literal->value) : nullptr;
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

ir::Graph Splicer::finish() const { return ir::with_nodes(graph, order_); }

}  // namespace eplc::placement
