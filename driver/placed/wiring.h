#pragma once

#include "ir/diagnostics.h"
#include "placement/plan.h"
#include "placement/system/system.h"

namespace eplc::driver {

/// Reports what is wrong with the addresses and settings of a system file.
void check_wiring(const placement::System& system, ir::Diagnostics& diagnostics);

/// Gives each device of the plan the arguments with which its program starts.
void wire(placement::Plan& plan, const placement::System& system);

/// Whether the same calls always make the same frames and results, as they do unless a host function is not pure.
bool is_repeatable(const placement::Device& device);

}  // namespace eplc::driver
