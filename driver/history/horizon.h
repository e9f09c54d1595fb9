#pragma once

#include <optional>

#include "ir/graph.h"
#include "runtime/core/value.h"

namespace eplc::driver {

/// How far back a program remembers: a run that begins so long before a moment gives, from then on, the results of one
/// that has always been going. `Temp#time(5 min)` remembers five minutes. Nothing if no such span can be proved.
std::optional<core::Time> horizon_of(const ir::Graph& graph);

}  // namespace eplc::driver
