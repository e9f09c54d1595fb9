#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "placement/cost/footprint.h"

namespace eplc::placement {

/// What building a node's program, or running it on a sample, has shown.
struct NodeEvidence {
  struct Sent {
    double bytes_per_s = 0;
    double frames_per_s = 0;
  };
  std::optional<Footprint> image;
  /// Counted in an emulator.
  std::optional<double> instructions_per_s;
  /// On all its links.
  std::optional<Sent> sent;
};

/// About the programs of one plan.
using Evidence = std::map<DeviceId, NodeEvidence>;

/// The evidence shows that a plan breaks a limit which its estimates kept.
struct Refuted {
  std::vector<std::string> reasons;
  /// For each node, what to plan with next.
  std::vector<Correction> corrections;
};

}  // namespace eplc::placement
