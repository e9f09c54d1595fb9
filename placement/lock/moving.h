#pragma once

#include "placement/lock/lock.h"
#include "placement/model/problem.h"

namespace eplc::placement {

/// Locks the operators that `move` names to its node, in place of where they were locked. What cannot stay behind goes
/// with them: the rest of their unit and of their statement's state, and what would otherwise be on the wrong side.
void apply_move(const Move& move, Problem& problem);

}  // namespace eplc::placement
