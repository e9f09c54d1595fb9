#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "ir/analysis.h"
#include "ir/diagnostics.h"
#include "ir/workload.h"
#include "placement/fleet/rules.h"
#include "placement/model/requirements.h"
#include "placement/model/units.h"
#include "placement/system/deployment.h"

namespace eplc::placement {

/// A position in `Problem::units`.
using UnitId = std::size_t;

/// The device of each unit. Rows only travel onwards, so no unit's device comes after that of a unit which it feeds.
using Placement = std::vector<DeviceId>;

/// The output of a node that other units read. It takes one channel on each link that it crosses.
struct Wire {
  ir::NodeId producer{};
  UnitId from = 0;
  std::vector<UnitId> to;
};

/// Why a unit must know how far time has come on the nodes before it. One with state needs the rows of a class of
/// devices in `order`.
enum class ClockNeed : std::uint8_t { none, order, timers };

struct Output {
  ir::NodeId sink{};
  std::string name;
  DeviceId to = 0;
  std::int64_t limit_ms = 0;
  bool offline = false;
  /// The user wants its rows sent at once, whatever its limit.
  bool urgent = false;
};

/// What has to be placed, and what is asked of it.
struct Problem {
  const Deployment& deployment;
  const System& system;
  const ir::Graph& graph;
  const ir::Sources& sources;
  const ir::Estimates& estimates;
  const ir::Bounds& bounds;
  FleetRules fleet;

  ir::Table<ir::NodeId, ir::Effects> effects;
  ir::Table<ir::NodeId, ir::Shape> shapes;
  std::vector<Unit> units;
  ir::Table<ir::NodeId, UnitId> unit_of;
  /// For each unit, the others that it reads, and those that read it.
  std::vector<std::vector<UnitId>> feeders;
  std::vector<std::vector<UnitId>> readers;
  /// Indexed by unit.
  std::vector<ClockNeed> needs;
  std::vector<Wire> wires;
  std::vector<Output> outputs;
  Requirements requirements;

  const ir::Estimate& estimate(ir::NodeId id, ir::Outlook outlook = ir::Outlook::mean) const {
    return estimates.at(ir::index(outlook))[id];
  }
  /// `the window at steps.epl:6`.
  std::string describe(ir::NodeId id) const;
  /// `watch -> phone`, with the link's type if the two have several.
  std::string describe_link(LinkId id) const;
};

/// Reports what the system's requirements name and the queries lack.
Problem make_problem(const Deployment& deployment, const ir::Estimates& estimates, const ir::Bounds& bounds,
                     const ir::Sources& sources, ir::Diagnostics& diagnostics);

}  // namespace eplc::placement
