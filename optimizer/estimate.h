#pragma once

#include "ir/graph.h"
#include "ir/workload.h"

namespace eplc::optimizer {

/// The rows, bytes and operations of every operator, from each source's `rate`: after `where x > 0`, 12.5 rows a
/// second become 6.25, and may be anything from 0.125 to 12.5. They are for prices, and bound nothing. What was
/// measured replaces what would be assumed.
ir::Estimates estimate(const ir::Graph& graph, const ir::Declarations& declarations,
                       const ir::Measurements& measurements = {});

}  // namespace eplc::optimizer
