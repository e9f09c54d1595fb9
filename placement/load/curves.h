#pragma once

#include <optional>
#include <vector>

#include "ir/graph.h"
#include "placement/system/system.h"

// What the planner makes of an output's quality curves.
namespace eplc::placement {

/// That of its entry in the system file, or else its annotation, or else that of `*`. Nothing if it may lose no row.
std::optional<ir::Quality> quality_of(const ir::Graph& graph, const System& system, ir::NodeId sink);

/// The seconds within which its results keep their worth; nothing without a `delay` curve.
std::optional<double> tolerated_delay(const ir::Quality& quality);

/// Losing this share more of the input takes `price` of quality for each row.
struct LossStep {
  double share = 0;
  double price = 0;
};

/// The cheapest first. Together they are the most that may be lost.
std::vector<LossStep> loss_steps(const ir::Quality& quality);

}  // namespace eplc::placement
