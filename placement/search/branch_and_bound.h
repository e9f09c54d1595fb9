#pragma once

#include <cstddef>

#include "placement/model/problem.h"
#include "placement/search/judge.h"

namespace eplc::placement {

/// Shows `judge` the placements that may be best, and returns `SearchResult::gap`.
///
/// A region's bound is its relaxation, whose placement is also the region's candidate. If that is refused, or ranks
/// above the bound, the region is split at one unit and one link, chosen to answer the objection.
double branch_and_bound(const Problem& problem, Judge& judge, std::size_t relaxed_units);

}  // namespace eplc::placement
