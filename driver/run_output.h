#pragma once

#include "driver/history/stored_run.h"
#include "driver/progress.h"
#include "runtime/host/printer.h"

namespace eplc::driver {

/// Where the results of a run go: to standard output, under the line of progress, and to its stores.
struct RunOutput {
  /// `history_ms` is how far back results may be retracted.
  RunOutput(const Program& program, const RunOptions& options, host::Outputs outputs, core::Time history_ms);

  /// At the end of a run that went well. It prints the report.
  void finish(host::ReplayReport report);

  ProgressLine progress;
  StoredRun stored;
  host::Printer printer;
};

}  // namespace eplc::driver
