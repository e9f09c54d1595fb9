#pragma once

#include <cstddef>

#include "placement/search/relaxation.h"

namespace eplc::placement {

/// The dynamic program. It carries partial placements, each with its load, through the scheme's lattice, and drops one
/// if another in the same state has no more cost and no more load, if it cannot end within the limits, or if it cannot
/// end below the ceiling. It offers the contest the best that gets through.
///
/// Where more than `width` are left in a layer, the most promising go on; once the contest's work is past `until`,
/// only a few do. It gives the least that any of the others could have come to: infinity if the scheme is settled.
double follow_labels(Trial& trial, const Relaxation& relaxation, std::size_t width, Work until);

}  // namespace eplc::placement
