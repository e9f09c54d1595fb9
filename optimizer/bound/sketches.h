#pragma once

#include "ir/expr.h"
#include "optimizer/bound/footprint.h"

namespace eplc::optimizer::bounds {

/// Of the class in runtime/core/sketch that computes `call`, with `room` for distinct values like `value`.
Footprint sketch_footprint(const ir::AggregateCall& call, bool removes, double room, const Footprint& value);

}  // namespace eplc::optimizer::bounds
