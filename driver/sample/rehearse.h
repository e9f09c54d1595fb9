#pragma once

#include "driver/program.h"
#include "placement/evidence/evidence.h"
#include "placement/plan.h"
#include "runtime/host/options.h"

namespace eplc::driver {

/// Runs the plan's programs on the sample, microcontrollers in QEMU if it is installed, and gives what they counted.
/// Nothing is run for a fleet, or unless every source has a sample.
placement::Evidence rehearse(const Program& program, const placement::Plan& plan, const host::InputOptions& sample);

}  // namespace eplc::driver
