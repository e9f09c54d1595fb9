#pragma once

#include <map>

#include "codegen/fragment.h"

namespace eplc::codegen {

/// The variables that a node reads, and those that are read behind it, towards the sources.
std::map<ir::VariableId, ControlLine> control_routes(const placement::Plan& plan, std::size_t device);

}  // namespace eplc::codegen
