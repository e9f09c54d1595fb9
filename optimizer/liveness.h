#pragma once

#include "ir/graph.h"
#include "ir/walk.h"

namespace eplc::optimizer {

/// What the outputs and side effects of a program depend on.
struct Liveness {
  ir::Table<ir::NodeId, bool> live;
  /// For each node, the columns of its output that are read, and what it takes from its inputs.
  ir::Table<ir::NodeId, ir::ColumnSet> delivered;
  ir::Table<ir::NodeId, ir::ColumnSet> taken;
  /// Each operator without the columns that it computes for nobody.
  ir::Table<ir::NodeId, ir::Op> pruned;
  /// The properties of contexts that are read.
  ir::ColumnSet properties;
};

Liveness liveness_of(const ir::Graph& graph);

}  // namespace eplc::optimizer
