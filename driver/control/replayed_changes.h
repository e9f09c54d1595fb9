#pragma once

#include <string>
#include <vector>

#include "ir/graph.h"

namespace eplc::driver {

/// Gives the variables the changes of `--set NAME=VALUE@TIME`. Fails if one names no variable, or is not of its type.
void add_changes(ir::Graph& graph, const std::vector<std::string>& changes);

}  // namespace eplc::driver
