#pragma once

#include "ir/graph.h"

namespace eplc::ir {

/// Throws a `Bug` that names the first node to break a rule of `ir/`: types, the scopes of columns, the order and
/// number of inputs, or contexts.
void verify(const Graph& graph);

}  // namespace eplc::ir
