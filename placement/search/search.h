#pragma once

#include <cstddef>
#include <vector>

#include "placement/model/problem.h"
#include "placement/search/goal.h"
#include "placement/search/judge.h"

namespace eplc::placement {

/// Counted in work and not in time, so that the same inputs give the same plan on any machine.
struct Effort {
  /// With no more placements than this, all are tried.
  std::size_t placements = 2000;
  /// Otherwise branch and bound stops when its minimum cuts have placed this many units in all.
  std::size_t relaxed_units = 200000;
};

struct SearchResult {
  /// Best first, and never empty. The first is the plan, unless it has an objection.
  std::vector<Candidate> candidates;
  /// Every placement is among them.
  bool exhaustive = false;
  /// The share of the first one's rank that a placement which was not tried might save: 0 proves it best. Without a
  /// feasible candidate, 0 proves that there is none.
  double gap = 0;
};

SearchResult search(const Problem& problem, Goal goal, Effort effort = {});

}  // namespace eplc::placement
