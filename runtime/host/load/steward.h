#pragma once

#include "runtime/host/node/program.h"

namespace eplc::host {

/// Gives a node the duties that measure its load, exchange figures, and shed or move work. Only the program of a plan
/// with a load model names it, so no other links any of this.
void add_steward(const NodeParts& parts);

}  // namespace eplc::host
