#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "ir/analysis.h"
#include "ir/diagnostics.h"
#include "ir/workload.h"
#include "placement/model/units.h"
#include "placement/system/deployment.h"

namespace eplc::placement {

/// A position in `Problem::units`.
using UnitId = std::size_t;

/// The device of each unit. Rows only travel onwards, so a unit's device reaches those of the units that it feeds.
using Placement = std::vector<DeviceId>;

/// The devices from `first` onwards to `last`.
struct Reach {
  DeviceId first = 0;
  DeviceId last = 0;
};

/// The output of a node that other units read. It takes one channel on each link that it crosses.
struct Wire {
  ir::NodeId producer{};
  UnitId from = 0;
  std::vector<UnitId> to;
};

/// What has to be placed, and where each part could go.
struct Problem {
  const Deployment& deployment;
  const System& system;
  const ir::Graph& graph;
  const ir::Sources& sources;
  const ir::Estimates& estimates;
  const ir::Bounds& bounds;

  ir::Table<ir::NodeId, ir::Effects> effects;
  ir::Table<ir::NodeId, ir::Shape> shapes;
  std::vector<Unit> units;
  ir::Table<ir::NodeId, UnitId> unit_of;
  /// For each unit, the others that it reads.
  std::vector<std::vector<UnitId>> feeders;
  std::vector<Reach> reach;
  std::vector<Wire> wires;

  /// The device of the wire's farthest reader.
  DeviceId end_of(const Wire& wire, const Placement& placement) const;
  /// Calls `visit(wire, link)` for each link that each wire crosses, in order.
  template <class Visit>
  void for_each_channel(const Placement& placement, const Visit& visit) const {
    for (const Wire& wire : wires) {
      const DeviceId end = end_of(wire, placement);
      for (DeviceId link = placement[wire.from]; link != end; link = system.next(link)) visit(wire, link);
    }
  }
  /// For each device, how many things feed it: links, and its own sources as one.
  std::vector<int> feeds(const Placement& placement) const;
  /// Everything as near the outputs as it can be, so that the sources send their rows raw.
  Placement raw() const;
  /// `the window at steps.epl:6`.
  std::string describe(ir::NodeId id) const;
};

/// Nothing if the links do not lead from a source to an output that depends on it, which is reported.
std::optional<Problem> make_problem(const Deployment& deployment, const ir::Estimates& estimates,
                                    const ir::Bounds& bounds, const ir::Sources& sources, ir::Diagnostics& diagnostics);

}  // namespace eplc::placement
