#pragma once

#include "driver/options.h"
#include "driver/program.h"
#include "runtime/host/threads/split.h"

namespace eplc::driver {

/// How threads may divide queries that call no host code with effects. `program` must outlive the result.
host::Split split_of(const Program& program, const RunOptions& options);

}  // namespace eplc::driver
