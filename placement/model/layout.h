#pragma once

#include <cstddef>
#include <vector>

#include "placement/cost/footprint.h"
#include "placement/model/problem.h"

namespace eplc::placement {

/// A wire on a link: a channel. A wire enters a device by one link at most.
struct Crossing {
  /// A position in `Problem::wires`.
  std::size_t wire = 0;
  LinkId link = 0;
  /// The units beyond the link that get their rows this way.
  std::vector<UnitId> readers;
  /// It cannot wait for the link's batch.
  bool urgent = false;
};

/// Everything that the search decides about one graph.
struct Layout {
  Placement placement;
  /// By wire, and then by link, so a wire enters a device before it leaves.
  std::vector<Crossing> crossings;
  /// Indexed by `LinkId`.
  std::vector<LinkUse> links;
  /// What one device of each node is expected to need.
  std::vector<Footprint> memory;
};

}  // namespace eplc::placement
