#pragma once

#include <memory>

#include "placement/study.h"

namespace eplc::placement {

/// For a study that has no feasible plan: the same with its drops set so as to lose the least quality that makes one
/// feasible, or if nothing does, set to shed all that they may. Null if it has no drops, or is such a study already.
std::unique_ptr<Study> relieved(const Study& study);

/// What the drops would keep if each node in turn shed for its own processor and links alone, and filled them no
/// further than the `planned` keeps fill any.
std::vector<double> local_keeps(LoadModel model, const std::vector<double>& planned, const ShedSolver& solve);

}  // namespace eplc::placement
