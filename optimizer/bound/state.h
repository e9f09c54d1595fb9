#pragma once

#include "ir/graph.h"
#include "optimizer/bound/flows.h"
#include "optimizer/bound/footprint.h"

namespace eplc::optimizer::bounds {

/// The state that is generated for one operator with this capacity, in one partition of its context.
Footprint state_of(const ir::Graph& graph, ir::NodeId id, const ir::Capacity& capacity, Flows& flows);

/// The rows that a window has room for. An update holds the old row and the new until they are delivered.
double slots_of(const ir::Graph& graph, ir::NodeId window, double rows);

/// Their accumulators take their capacity from the operator.
std::vector<ir::Fold> folds_of(const ir::Graph& graph, ir::NodeId id);

/// A row of these columns.
Footprint row_of(const ir::Graph& graph, const ir::Schema& columns, Values& values);

}  // namespace eplc::optimizer::bounds
