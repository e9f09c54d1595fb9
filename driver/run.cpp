#include <fmt/core.h>

#include "codegen/toolchain/format.h"
#include "driver/build_choice.h"
#include "driver/execution.h"
#include "driver/options.h"
#include "driver/revisions.h"
#include "driver/run_output.h"
#include "driver/threads.h"
#include "runtime/host/services.h"

namespace eplc::driver {
namespace {

void print_code(const codegen::NativeJob& job) {
  fmt::print("// ---- {0}.h\n{1}\n// ---- {0}.cpp\n{2}", job.name, codegen::format_code(job.text.header),
             codegen::format_code(job.text.source));
}

host::ReplayReport replay_with_stores(const core::Descriptor& descriptor, const RunOptions& options,
                                      RunOutput& output) {
  host::ResultSink& results = output.stored.intercept(host::outputs_of(descriptor), output.printer);
  const auto events = output.stored.open_events(host::inputs_of(descriptor), &output.progress);
  return host::replay(descriptor, *events, std::nullopt, options.replay, results, host::services());
}

}  // namespace

void run(const RunOptions& options) {
  Program program = load_program(options.query);
  const placement::History history = history_for(program, options.history_ms);
  if (options.print_code) return print_code(native_job(program, history));
  program.is_brief = is_brief(program, options);
  const core::Descriptor& descriptor = load_fragment(program, history);
  RunOutput output(program, options, host::outputs_of(descriptor), history.ms);
  if (output.stored.is_needed()) return output.finish(replay_with_stores(descriptor, options, output));
  const auto events = open_events(program, host::inputs_of(descriptor), options.input);
  output.progress.watch(*events);
  // Which line a revision is about depends on all lines before it, so they are read in turn.
  const host::ThreadOptions threads = history.ms > 0 ? host::ThreadOptions{1} : plan_threads(program, options);
  const std::optional<core::Time> start = options.input.start;
  const host::ReplayReport report =
      threads.threads == 1 ? host::replay(descriptor, *events, start, options.replay, output.printer, host::services())
                           : host::replay_on_threads(descriptor, *events, start, options.replay, output.printer,
                                                     host::services(), threads);
  output.finish(report);
  if (options.stats && history.ms > 0) fmt::print(stderr, "{} events ran again for revisions\n", report.reruns);
}

}  // namespace eplc::driver
