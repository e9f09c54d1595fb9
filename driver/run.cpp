#include <fmt/core.h>
#include <unistd.h>

#include "codegen/toolchain/format.h"
#include "driver/build_choice.h"
#include "driver/execution.h"
#include "driver/history/stored_run.h"
#include "driver/options.h"
#include "driver/progress.h"
#include "driver/revisions.h"
#include "driver/threads.h"
#include "runtime/host/printer.h"
#include "runtime/host/services.h"

namespace eplc::driver {
namespace {

void print_code(const codegen::NativeJob& job) {
  fmt::print("// ---- {0}.h\n{1}\n// ---- {0}.cpp\n{2}", job.name, codegen::format_code(job.text.header),
             codegen::format_code(job.text.source));
}

void run_with_stores(const core::Descriptor& descriptor, const RunOptions& options, StoredRun& stored,
                     ProgressLine& progress) {
  const host::Outputs outputs = host::outputs_of(descriptor);
  host::Printer printer(outputs, progress.make_way(stored.print_options()), STDOUT_FILENO);
  host::ResultSink& results = stored.intercept(outputs, printer);
  const auto events = stored.open_events(host::inputs_of(descriptor), &progress);
  host::ReplayReport report =
      host::replay(descriptor, *events, std::nullopt, options.replay, results, host::services());
  stored.finish(report);
  progress.erase();
  print_report(report);
}

}  // namespace

void run(const RunOptions& options) {
  const Program program = load_program(options.query);
  const placement::History history = history_for(program, options.history_ms);
  if (options.print_code) return print_code(native_job(program, false, history));
  const core::Descriptor& descriptor = load_fragment(program, is_brief(program, options), history);
  ProgressLine progress;
  StoredRun stored(program, options);
  if (history.ms > 0) stored.refuse_if_needed("with --history");
  if (stored.is_needed()) return run_with_stores(descriptor, options, stored, progress);
  host::Printer printer(host::outputs_of(descriptor), progress.make_way(options.print), STDOUT_FILENO);
  printer.expect_retractions(history.ms);
  const auto events = open_events(program, host::inputs_of(descriptor), options.input);
  progress.watch(*events);
  // Which line a revision is about depends on all lines before it, so they are read in turn.
  const host::ThreadOptions threads = history.ms > 0 ? host::ThreadOptions{1} : plan_threads(program, options);
  const std::optional<core::Time> start = options.input.start;
  const host::ReplayReport report =
      threads.threads == 1
          ? host::replay(descriptor, *events, start, options.replay, printer, host::services())
          : host::replay_on_threads(descriptor, *events, start, options.replay, printer, host::services(), threads);
  printer.finish();
  progress.erase();
  print_report(report);
  if (options.stats && history.ms > 0) fmt::print(stderr, "{} events ran again for revisions\n", report.reruns);
}

}  // namespace eplc::driver
