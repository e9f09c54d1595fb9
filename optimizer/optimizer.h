#pragma once

#include <cstdint>

#include "ir/graph.h"

namespace eplc::optimizer {

/// `unshared` leaves out `share_common_work`, so that each statement can be placed by itself. `exact_streams` leaves
/// out `drop_monotone_functions`, so that each stream carries the values that its query says.
enum class Rewrites : std::uint8_t { all, unshared, exact_streams };

/// A graph that gives the same rows at the same times for less work, and with more ways to place it.
ir::Graph optimize(const ir::Graph& graph, Rewrites rewrites = Rewrites::all);

/// For a program that queries will join and leave: each statement is optimized by itself, and each stream that they
/// insert into keeps all its rows and columns. So a statement's operators and state do not depend on its readers.
ir::Graph optimize_apart(ir::Graph graph);

}  // namespace eplc::optimizer
