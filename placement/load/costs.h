#pragma once

#include "ir/diagnostics.h"
#include "ir/workload.h"
#include "placement/system/system.h"

// The system file's `costs`: the time that operators take for each row, which replaces what was estimated of them.
namespace eplc::placement {

/// Whether each of them has an operator in this graph; a rewrite may have merged it into another statement's.
bool bears_costs(const ir::Graph& graph, const System& system, const ir::Sources& sources);

/// Each goes to the first of its operators, for the rows that come to that.
void state_costs(ir::Estimates& estimates, const ir::Graph& graph, const System& system, const ir::Sources& sources);

}  // namespace eplc::placement
