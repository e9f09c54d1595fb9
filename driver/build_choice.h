#pragma once

#include "driver/program.h"
#include "runtime/host/options.h"

namespace eplc::driver {

/// Whether the input is known to be so small that optimizing the generated code would take longer than it saves.
bool is_brief(const Program& program, const RunOptions& options);

}  // namespace eplc::driver
