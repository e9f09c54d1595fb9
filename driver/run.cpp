#include <fmt/core.h>
#include <unistd.h>

#include "codegen/toolchain/format.h"
#include "driver/commands.h"
#include "driver/execution.h"
#include "runtime/host/printer.h"
#include "runtime/host/services.h"

namespace eplc::driver {
namespace {

void print_code(const codegen::NativeJob& job) {
  fmt::print("// ---- {0}.h\n{1}\n// ---- {0}.cpp\n{2}", job.name, codegen::format_code(job.text.header),
             codegen::format_code(job.text.source));
}

}  // namespace

void run(const RunOptions& options) {
  const Program program = load_program(options.query);
  if (options.print_code) return print_code(native_job(program));
  const core::Descriptor& descriptor = load_fragment(program);
  const auto printer = host::make_printer(host::outputs_of(descriptor), options.print, STDOUT_FILENO);
  const auto events = open_events(program, host::inputs_of(descriptor), options.input);
  print_report(host::replay(descriptor, *events, options.input.start, options.replay, *printer, host::services()));
}

}  // namespace eplc::driver
