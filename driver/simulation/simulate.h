#pragma once

#include "driver/options.h"
#include "driver/program.h"
#include "placement/plan.h"

namespace eplc::driver {

/// Whether some node with work is a class of several devices, or results name their device.
bool is_of_fleet(const placement::Plan& plan);

/// `eplc run --system` for such a plan: replays the input through every device's fragment, in this process.
void simulate(const Program& program, const placement::Plan& plan, const RunOptions& options);

}  // namespace eplc::driver
