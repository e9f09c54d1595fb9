#include "driver/run_output.h"

#include <unistd.h>

#include "driver/execution.h"

namespace eplc::driver {

RunOutput::RunOutput(const Program& program, const RunOptions& options, host::Outputs outputs, core::Time history_ms)
    : stored(program, options), printer(outputs, progress.make_way(stored.print_options()), STDOUT_FILENO) {
  if (history_ms > 0) stored.refuse_if_needed("with a history for revisions");
  printer.expect_retractions(history_ms);
}

void RunOutput::finish(host::ReplayReport report) {
  stored.finish(report);
  printer.finish();
  progress.erase();
  print_report(report);
}

}  // namespace eplc::driver
