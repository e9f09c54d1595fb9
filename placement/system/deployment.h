#pragma once

#include <map>
#include <optional>

#include "ir/diagnostics.h"
#include "ir/graph.h"
#include "ir/workload.h"
#include "placement/fleet/fleet.h"
#include "placement/load/drops.h"
#include "placement/system/system.h"

namespace eplc::placement {

/// A program and a system, with the names of the one found in the other.
struct Deployment {
  System system;
  /// Without the optional sources that the system file does not name.
  ir::Graph graph;
  /// Those of them that statements read, by name.
  std::vector<std::string> inner_streams;
  ir::Declarations declarations;
  Fleet fleet;
  Drops drops;
  /// Of every `Source` and `Sink`.
  std::map<ir::NodeId, DeviceId> homes;
  /// Of every `Sink`.
  std::map<ir::NodeId, double> max_latency_s;
};

/// The sources whose events some statement reads.
std::vector<ir::NodeId> sources_in_use(const ir::Graph& graph);

/// Nothing if an error was reported.
std::optional<Deployment> deploy(const ir::Graph& graph, System system, const ir::Sources& sources,
                                 ir::Diagnostics& diagnostics);

}  // namespace eplc::placement
