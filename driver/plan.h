#pragma once

#include "driver/commands.h"
#include "driver/program.h"
#include "placement/plan.h"

namespace eplc::driver {

/// Places a program on the system of `options`, whose files it adds to the program's sources. Fails if they are at
/// fault or nothing fits. With `all`, the plan's report lists every candidate.
placement::Plan plan_program(Program& program, const SystemOptions& options, bool all = false);

}  // namespace eplc::driver
