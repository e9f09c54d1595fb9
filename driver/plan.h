#pragma once

#include "driver/commands.h"
#include "driver/program.h"
#include "placement/plan.h"
#include "placement/request.h"

namespace eplc::driver {

/// Places a program on the system of `options`, whose files it adds to the program's sources. Fails if they are at
/// fault or nothing fits. The program's graph becomes the one that the plan places.
placement::Plan plan_program(Program& program, const SystemOptions& options, placement::PlanRequest request = {});

}  // namespace eplc::driver
