#pragma once

#include <vector>

#include "driver/options.h"
#include "ir/graph.h"

namespace eplc::driver {

/// Gives the variables the changes of `--set`. Fails if one names no variable, or is not of its type.
void add_changes(ir::Graph& graph, const std::vector<VariableChange>& changes);

}  // namespace eplc::driver
