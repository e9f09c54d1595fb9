#pragma once

#include "placement/load/causes.h"

namespace eplc::placement {

/// How far back a shed row can be missed in a result: so long, and before that so many of the rows that were kept.
struct MemorySpan {
  /// Longer than any run.
  static constexpr double kEndlessMs = 1e15;

  double ms = 0;
  double rows = 0;
};

/// From the windows, output clauses and aggregates between the drops and the output.
MemorySpan memory_span_of(const ir::Graph& graph, const Estimated& estimates, const Drops& drops, ir::NodeId sink);

}  // namespace eplc::placement
