#pragma once

#include <vector>

#include "placement/search/aim.h"

namespace eplc::placement {

/// For each link with `balance`, the placements that have whole statements on its other end, and that break no limit
/// but those of load. Those of a link come in the order of the sender's load.
std::vector<Candidate> other_cuts_of(const Candidate& chosen, const Measures& measures);

}  // namespace eplc::placement
