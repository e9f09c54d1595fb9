#pragma once

#include "driver/program.h"
#include "placement/plan.h"
#include "placement/system/system.h"

namespace eplc::driver {

/// For a plan that has been wired: settles on its alternatives and wires them, and gives every node's program the load
/// models of them all.
void wire_load(const Program& program, placement::Plan& plan, const placement::System& system);

}  // namespace eplc::driver
