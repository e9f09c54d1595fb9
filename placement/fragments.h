#pragma once

#include "placement/model/problem.h"
#include "placement/plan.h"
#include "placement/search/judge.h"

namespace eplc::placement {

/// Cuts the graph into each device's part. The plan has no report yet.
Plan cut_into_fragments(const Problem& problem, const Candidate& chosen);

}  // namespace eplc::placement
