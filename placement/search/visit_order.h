#pragma once

#include <vector>

#include "placement/model/problem.h"

namespace eplc::placement {

/// An order of the units in which few at a time have both neighbours before them and after: depth first along and
/// against the edges, and into the largest branch last. In a tree of n units that leaves log n open at most.
std::vector<UnitId> visit_order(const Problem& problem);

}  // namespace eplc::placement
