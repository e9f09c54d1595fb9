#pragma once

#include "driver/options.h"
#include "driver/program.h"
#include "placement/plan.h"
#include "placement/request.h"

namespace eplc::driver {

/// Builds a plan's programs, and adds their images to the evidence. If one is too large, it is called for another plan.
using Build = std::function<void(const placement::Plan& plan, placement::Evidence& evidence)>;

/// Places a program on the system of `options`, whose files it adds to the program's sources. Fails if they are at
/// fault or nothing fits. The program's graph becomes the one that the plan places.
placement::Plan plan_program(Program& program, const SystemOptions& options, placement::PlanRequest request = {},
                             const Build& build = {});

/// The graph before it was optimized, with the sources that a run has found to be fed.
ir::Graph written_graph(const Program& program);

}  // namespace eplc::driver
