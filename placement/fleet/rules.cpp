#include "placement/fleet/rules.h"

#include <fmt/core.h>

#include <algorithm>

namespace eplc::placement {
namespace {

using ir::NodeId;

constexpr std::string_view kUnordered =
    "the rows that its timers cause on many devices at once could not be put back in order";

/// Whether it decides for itself when its rows go.
bool has_own_moments(const ir::Op& op) {
  const auto* window = std::get_if<ir::Window>(&op);
  return ir::has_timers(op) || ir::is_one_of<ir::Pace, ir::Start, ir::Join>(op) ||
         (window != nullptr && std::ranges::any_of(window->retention, ir::holds_batches));
}

}  // namespace

FleetRules::FleetRules(const Deployment& deployment)
    : deployment_(deployment), graph_(deployment.graph), reasons_(deployment.system.size()) {
  if (!has_classes(deployment.system)) return;
  consumers_ = ir::consumers_of(graph_);
  shapes_ = ir::shapes_of(graph_);
  order_matters_ = ir::order_matters(graph_);
  find_unranked();
  std::vector<ir::Partitioning> partitionings;
  for (const Keying& keying : deployment.fleet.keyings)
    partitionings.push_back(ir::partition_by(graph_, keying.in(graph_)));
  partitionings.push_back(ir::partition_by(graph_, {}));
  for (DeviceId device = 0; device < deployment.system.size(); ++device) {
    if (deployment.system[device].count > 1) reasons_[device] = judge(device, partitionings);
  }
}

std::optional<std::string> FleetRules::objection(NodeId id, DeviceId device) const {
  if (reasons_[device].empty() || reasons_[device][id].empty()) return std::nullopt;
  return fmt::format("each of the {} devices sees only its own events, and {}", deployment_.system[device].count,
                     reasons_[device][id]);
}

std::vector<std::pair<NodeId, NodeId>> FleetRules::bonds() const {
  std::vector<std::pair<NodeId, NodeId>> tied;
  for (const NodeId id : consumers_.ids()) {
    const auto allows = [&](const Reasons& reasons) { return !reasons.empty() && reasons[id].empty(); };
    if (std::ranges::none_of(reasons_, allows)) continue;
    for (const NodeId reader : consumers_[id]) {
      if (is_tied(id, reader)) tied.emplace_back(id, reader);
    }
  }
  return tied;
}

void FleetRules::find_unranked() {
  const ir::Table<NodeId, bool> timed = ir::driven_by_timers(graph_);
  unranked_ = ir::Table<NodeId, bool>(graph_.nodes.size());
  for (const NodeId id : graph_.nodes.ids()) {
    const ir::Node& node = graph_[id];
    const bool fed = std::ranges::any_of(node.inputs, [&](NodeId input) -> bool { return unranked_[input]; });
    unranked_[id] = timed[id] && !ir::is_one_of<ir::Rank, ir::Combine>(node.op) && (fed || has_own_moments(node.op));
  }
}

bool FleetRules::is_tied(NodeId producer, NodeId reader) const {
  return unranked_[producer] || (shapes_[producer].removes && !std::holds_alternative<ir::Sink>(graph_[reader].op));
}

/// A row that waits in a queue is parted from its rank, and from its place among the rows of other statements.
/// That does not matter to a program that runs for each device alone.
bool FleetRules::leads_to_queue(NodeId rank) const {
  if (deployment_.system.per_device) return false;
  std::set<NodeId> seen;
  for (std::vector<NodeId> pending{rank}; !pending.empty();) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (std::holds_alternative<ir::Stream>(graph_[id].op) && order_matters_[id]) return true;
    if (seen.insert(id).second) pending.insert(pending.end(), consumers_[id].begin(), consumers_[id].end());
  }
  return false;
}

/// `partitionings` follows the fleet's keyings, and ends with that by no key.
FleetRules::Reasons FleetRules::judge(DeviceId device, const std::vector<ir::Partitioning>& partitionings) const {
  const std::vector<Keying>& keyings = deployment_.fleet.keyings;
  std::vector<const ir::Partitioning*> valid{&partitionings.back()};
  for (std::size_t i = 0; i < keyings.size(); ++i) {
    if (ways_between(deployment_.system, keyings[i].node, device) == 1) valid.push_back(&partitionings[i]);
  }
  Reasons reasons(graph_.nodes.size());
  std::vector<NodeId> barred;
  for (const NodeId id : graph_.nodes.ids()) {
    const auto is_exit = [&](NodeId reader) { return ir::is_one_of<ir::Sink, ir::Stream>(graph_[reader].op); };
    if (std::ranges::none_of(valid, [&](const ir::Partitioning* by) { return by->obstacles[id].empty(); })) {
      reasons[id] = valid.back()->obstacles[id];
    } else if (std::holds_alternative<ir::Rank>(graph_[id].op)
                   ? leads_to_queue(id)
                   : unranked_[id] && std::ranges::any_of(consumers_[id], is_exit)) {
      reasons[id] = kUnordered;
    }
    if (!reasons[id].empty()) barred.push_back(id);
  }
  while (!barred.empty()) {
    const NodeId reader = barred.back();
    barred.pop_back();
    for (const NodeId input : graph_[reader].inputs) {
      if (!reasons[input].empty() || !is_tied(input, reader)) continue;
      const bool explains = reasons[reader] == kUnordered || reasons[reader].starts_with("it goes with");
      reasons[input] =
          explains ? reasons[reader]
                   : fmt::format("it goes with the {} after it: {}", ir::kind_name(graph_[reader].op), reasons[reader]);
      barred.push_back(input);
    }
  }
  return reasons;
}

}  // namespace eplc::placement
