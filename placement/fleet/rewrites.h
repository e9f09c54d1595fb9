#pragma once

#include "placement/fleet/fleet.h"

namespace eplc::placement {

struct SplitTerms {
  /// The anchors below it are taken.
  std::uint32_t first_anchor = 0;
  /// Windows that are not to be split.
  std::set<ir::NodeId> whole;
};

/// Puts a partial step for each class on the way, and a merge step, before each aggregated batch or slide of time:
/// `window → avg(v)` becomes `project(1 as n, v) → combine → combine → window → avg(merges n, v)`.
/// It leaves an aggregate whole if a result, such as a median, cannot be merged exactly.
ir::Graph split_aggregates(ir::Graph graph, const System& system, const Fleet& fleet, const SplitTerms& terms = {});

/// Puts a `Rank` after each operator that devices could run for their own keys, and whose timers deliver rows.
/// For a time window, the rank is the order in which the rows that leave had come.
ir::Graph rank_timers(ir::Graph graph, const Fleet& fleet);

/// A program for one device as a program for all: each statement keeps its state for each device, and each stream and
/// result gains the device's key.
ir::Graph run_per_device(ir::Graph graph, const System& system, ir::Diagnostics& diagnostics);

}  // namespace eplc::placement
