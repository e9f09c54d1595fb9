#pragma once

#include "placement/model/layout.h"
#include "placement/plan.h"

namespace eplc::placement {

/// Cuts the graph into each device's part. The plan has no report yet.
Plan cut_into_fragments(const Problem& problem, const Layout& layout);

}  // namespace eplc::placement
