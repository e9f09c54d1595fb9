#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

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

struct LinkChoice {
  /// 0 relays the frames that the sender receives.
  std::int64_t batch_ms = 0;
  /// A frame goes with every batch, even without rows.
  bool progress = false;
};

/// Everything that the search decides about one graph.
struct Layout {
  Placement placement;
  /// By wire, and then by link, so a wire enters a device before it leaves.
  std::vector<Crossing> crossings;
  /// Indexed by `LinkId`.
  std::vector<LinkChoice> links;
};

}  // namespace eplc::placement
