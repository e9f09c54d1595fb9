#pragma once

#include <map>

#include "ir/graph.h"
#include "ir/workload.h"

namespace eplc::optimizer {

/// The usual bytes of the columns that hold a file, or a string of an operator with a `%size`, wherever they are
/// copied to. A file is as large as its `length` or `%size` says, or else `assumed_file`. A list has that of one item.
std::map<ir::ColumnId, double> payload_sizes(const ir::Graph& graph, const ir::Declarations& declarations,
                                             double assumed_file);

}  // namespace eplc::optimizer
