#pragma once

#include <string>

#include "ir/graph.h"

namespace eplc::ir {

/// The graph for people, a line for each node, variable and context:
///
///     n2 = filter(n1) keep (x#1 > 0) -> [ts#0, x#1]
std::string print(const Graph& graph);

/// `(x#1 > 0)`. A column's number tells apart columns of one name.
std::string print(const Graph& graph, ExprId expr);

/// What an operator holds: `keep (x#1 > 0)`.
std::string print(const Graph& graph, const Op& op);

}  // namespace eplc::ir
