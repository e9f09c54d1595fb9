#pragma once

#include "ir/graph.h"

namespace eplc::optimizer {

/// A graph that gives the same rows at the same times for less work, and with more ways to place it.
ir::Graph optimize(const ir::Graph& graph);

}  // namespace eplc::optimizer
