#pragma once

#include <cstdint>
#include <vector>

#include "placement/model/problem.h"

namespace eplc::placement {

/// The state of one unit on a device, without its strings and lists.
std::uint64_t ram_of(const Problem& problem, UnitId unit, DeviceId device);

/// The state that either end of a link keeps for a wire.
std::uint64_t codec_bytes(const ir::Graph& graph, const Wire& wire);

/// For each device, the pool that the strings and lists of its operators need if it is a microcontroller.
std::vector<ir::TextCapacity> text_of(const Problem& problem, const Placement& placement);

/// For each device, its whole program's. On a microcontroller it is the worst case, and never below what the image
/// takes; elsewhere state grows on demand, and it is an estimate.
std::vector<std::uint64_t> ram_of(const Problem& problem, const Placement& placement);

}  // namespace eplc::placement
