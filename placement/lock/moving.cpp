#include "placement/lock/moving.h"

#include <algorithm>
#include <set>

namespace eplc::placement {
namespace {

using ir::NodeId;

bool holds_state(const ir::Op& op) {
  return !ir::is_one_of<ir::Source, ir::Sink, ir::Stream, ir::Filter, ir::Project, ir::Pick, ir::Arrange, ir::Rank>(op);
}

class Mover {
 public:
  Mover(Problem& problem, DeviceId target)
      : problem_(problem), graph_(problem.graph), consumers_(ir::consumers_of(graph_)), target_(target) {}

  void move(NodeId id) {
    const std::optional<DeviceId> from = locked_to(id);
    if (from == target_ || ir::is_one_of<ir::Source, ir::Sink>(graph_[id].op)) return;
    std::erase_if(problem_.requirements.pins, [&](const auto& pin) { return pin.first == id && !pin.second.key; });
    problem_.requirements.pins.emplace(id, Pin{target_});
    for (const NodeId other : problem_.units[problem_.unit_of[id]].nodes) move(other);
    for (const NodeId other : graph_.nodes.ids()) {
      const bool shares_state = graph_[other].statement == graph_[id].statement && holds_state(graph_[id].op) &&
                                holds_state(graph_[other].op);
      if (shares_state && locked_to(other) == from) move(other);
    }
    for (const NodeId input : graph_[id].inputs) {
      if (!problem_.system.leads(locked_to(input).value_or(target_), target_)) move(input);
    }
    for (const NodeId reader : consumers_[id]) {
      if (!problem_.system.leads(target_, locked_to(reader).value_or(target_))) move(reader);
    }
  }

 private:
  std::optional<DeviceId> locked_to(NodeId id) const {
    for (auto [pin, end] = problem_.requirements.pins.equal_range(id); pin != end; ++pin) {
      if (!pin->second.key) return pin->second.device;
    }
    return std::nullopt;
  }

  Problem& problem_;
  const ir::Graph& graph_;
  const ir::Consumers consumers_;
  const DeviceId target_;
};

}  // namespace

void apply_move(const Move& move, Problem& problem) {
  const auto node = std::ranges::find(problem.system.nodes, move.node, &SystemNode::name);
  if (node == problem.system.nodes.end()) return;
  Mover mover(problem, static_cast<DeviceId>(node - problem.system.nodes.begin()));
  for (const NodeId id : find_operators(problem.graph, problem.sources, move.operators)) mover.move(id);
}

}  // namespace eplc::placement
