#pragma once

#include <cstddef>
#include <vector>

#include "ir/graph.h"

namespace eplc::ir {

/// Divides a graph into at most `most` graphs of about the same size, each with all its sources and a run of its
/// statements. For any one event, or instant of timers, the whole gives the results of the first and then those of
/// the next. It gives none if the statements share too much for that.
std::vector<Graph> cut_between_statements(const Graph& graph, std::size_t most);

}  // namespace eplc::ir
