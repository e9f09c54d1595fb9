#pragma once

#include "ir/graph.h"
#include "ir/workload.h"

namespace eplc::optimizer {

/// The worst case of every operator's state, from its windows and from what is declared of the input:
/// `#time(10 sec)` on a source whose `max_rate` is 50 Hz holds 501 rows. A source's `rate` bounds nothing.
ir::Bounds bound(const ir::Graph& graph, const ir::Declarations& declarations, const ir::Sources& sources);

}  // namespace eplc::optimizer
