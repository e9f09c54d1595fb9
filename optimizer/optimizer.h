#pragma once

#include <cstdint>

#include "ir/graph.h"

namespace eplc::optimizer {

/// `unshared` leaves out `share_common_work`, so that each statement can be placed by itself. `exact_streams` leaves
/// out `drop_monotone_functions`, so that each stream carries the values that its query says.
enum class Rewrites : std::uint8_t { all, unshared, exact_streams };

/// A graph that gives the same rows at the same times for less work, and with more ways to place it.
ir::Graph optimize(const ir::Graph& graph, Rewrites rewrites = Rewrites::all);

}  // namespace eplc::optimizer
