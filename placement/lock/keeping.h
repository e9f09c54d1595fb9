#pragma once

#include "placement/lock/lock.h"
#include "placement/plan.h"
#include "placement/search/aim.h"
#include "placement/search/catalog.h"

namespace eplc::placement {

/// Records a candidate that was cut into `plan`, but for what was asked for, `rewrites` and `nodes`.
Lock lock_of(const Candidate& chosen, const Plan& plan);

/// Pins the operators of each statement that has not changed, and gives the rest of what the lock settles. What is
/// new, or names a node or link that is gone, stays open.
Settled keep(const Lock& lock, Problem& problem);

/// Its `@name` or the stream that it feeds; or else its output's name, or its file and line.
std::vector<std::string> statement_names(const ir::Graph& graph, const ir::Sources& sources);

}  // namespace eplc::placement
