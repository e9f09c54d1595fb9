#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ir/analysis.h"
#include "placement/system/deployment.h"

namespace eplc::placement {

/// Which operators the devices of a class may run, each for the events that pass it.
class FleetRules {
 public:
  explicit FleetRules(const Deployment& deployment);

  /// Why it may not run on that node; nothing if it may, as on any node that is one device.
  std::optional<std::string> objection(ir::NodeId id, DeviceId device) const;
  /// On a class, the heart of that; empty if it may.
  const std::string& reason(ir::NodeId id, DeviceId device) const { return reasons_[device][id]; }

  /// Edges that no link from a class may cut. If such a link loses a row, or a device starts afresh, a reader would
  /// wait for its removal for ever; and rows of timers need their ranks before they leave a device.
  std::vector<std::pair<ir::NodeId, ir::NodeId>> bonds() const;

 private:
  using Reasons = ir::Table<ir::NodeId, std::string>;

  void find_unranked();
  bool is_tied(ir::NodeId producer, ir::NodeId reader) const;
  bool leads_to_queue(ir::NodeId rank) const;
  Reasons judge(DeviceId device, const std::vector<ir::Partitioning>& partitionings) const;

  const Deployment& deployment_;
  const ir::Graph& graph_;
  ir::Consumers consumers_;
  ir::Table<ir::NodeId, ir::Shape> shapes_;
  ir::Table<ir::NodeId, bool> order_matters_;
  /// Timers make it deliver rows whose order among the devices nothing has noted.
  ir::Table<ir::NodeId, bool> unranked_;
  /// For each node of the system; no entries unless it is a class. An empty reason allows.
  std::vector<Reasons> reasons_;
};

}  // namespace eplc::placement
