#pragma once

#include "driver/program.h"
#include "placement/plan.h"

namespace eplc::driver {

/// Whether the input is known to be so small that optimizing the generated code would take longer than it saves.
bool is_brief(const Program& program, const RunOptions& options);
/// The same on the devices of a plan, each of which runs its own timers.
bool is_brief(const Program& program, const placement::Plan& plan, const RunOptions& options);

}  // namespace eplc::driver
