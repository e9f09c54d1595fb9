#pragma once

#include "driver/cli/command.h"
#include "driver/options.h"

// `eplc run --engine flink`.
namespace eplc::driver {

/// `--engine` and `--parallelism`.
void add_engine(Command& command, RunOptions& options);

/// Throws `UsageError` if the other options do not go with the engine.
bool runs_on_flink(const RunOptions& options);

/// Replays the input into a spool, through the nodes before the last if there is a system; runs the last node's job
/// on a local Flink; and prints the results that it has committed.
void run_on_flink(const RunOptions& options);

}  // namespace eplc::driver
