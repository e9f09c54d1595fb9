#pragma once

#include "driver/program.h"
#include "ir/workload.h"
#include "placement/system/deployment.h"
#include "runtime/host/options.h"

namespace eplc::driver {

/// Runs the deployment's graph, which is a form of the program's, on the sample, and gives what each operator
/// delivered. The low and the high rates are those of the sample's quarters. Without files, nothing is measured.
ir::Measurements measure(const Program& program, const placement::Deployment& deployment,
                         const host::InputOptions& sample);

}  // namespace eplc::driver
