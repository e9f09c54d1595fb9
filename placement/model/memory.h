#pragma once

#include <vector>

#include "placement/model/layout.h"

namespace eplc::placement {

/// For each device, the pool that the strings and lists of its operators need if it is a microcontroller.
std::vector<ir::TextCapacity> text_of(const Problem& problem, const Layout& layout);

}  // namespace eplc::placement
