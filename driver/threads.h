#pragma once

#include "driver/options.h"
#include "driver/program.h"
#include "runtime/host/threads/threaded_replay.h"

namespace eplc::driver {

/// How many threads a run takes, and how they may divide its queries. The arguments must outlive the result.
host::ThreadOptions plan_threads(const Program& program, const RunOptions& options);

}  // namespace eplc::driver
