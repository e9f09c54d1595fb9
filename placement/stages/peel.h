#pragma once

#include <map>
#include <set>
#include <string>

#include "placement/stages/ports.h"

namespace eplc::placement {

/// The ports that a stage may read, and for some of them the column whose rows of one value all get to one shard.
struct Offer {
  std::set<PortId> ports;
  std::map<PortId, ir::ColumnId> keys;
  /// Rows stay in the shard that their sender has, rather than being sent to one.
  bool by_sender = false;
};

struct PeelTerms {
  /// Results leave by one stage, in the order of one machine. Otherwise only those of one key keep their order.
  bool in_order = false;
  /// As in `Plan`.
  bool per_device = false;
  std::uint32_t anchors = 0;
};

/// The operators at the front of a graph that the shards of one stage can run.
struct Peeled {
  /// With aggregates split and timers ranked for them.
  ir::Graph graph;
  /// Never a port.
  ir::Table<ir::NodeId, bool> taken;
  /// For the first operators that it has to leave.
  std::vector<Hindrance> hindrances;
  /// Among those taken: operators with state; partial steps that see all rows of a group; filters and projections.
  std::size_t stateful = 0;
  std::size_t folding_whole_groups = 0;
  std::size_t stateless = 0;
};

/// The shards are a class of devices to the analyses of fleets, and the later stages the node that it sends to. So
/// what a stage may run, and what restores the order after it, is what holds for a fleet.
Peeled peel(const ir::Graph& graph, const std::vector<Port>& ports, const Offer& offer, const PeelTerms& terms);

}  // namespace eplc::placement
