#include "driver/execution.h"

#include <fmt/core.h>

#include "codegen/fragment.h"
#include "driver/exit.h"
#include "runtime/host/input.h"

namespace eplc::codegen {
__attribute__((weak)) Fragment print_fragment(const ir::Graph&, const ir::Sources&, const FragmentOptions&);
}

namespace eplc::driver {

codegen::NativeJob native_job(const Program& program) {
  codegen::NativeJob job{"eplc_query"};
  if (&codegen::print_fragment == nullptr) throw ir::Bug("no code generator");
  job.text = codegen::print_fragment(program.graph, program.sources, {job.name});
  for (const ir::FileId header : program.graph.host_headers) job.host_headers.push_back(program.sources.path(header));
  return job;
}

Executable::Executable(const Program& program)
    : program_(program),
      fragment_(native_job(program)),
      descriptor_(*fragment_.function<const core::Descriptor*()>("_descriptor")()) {}

std::unique_ptr<host::EventSource> Executable::open_events(const host::InputOptions& options) const {
  if (options.files.empty()) throw Failure(Exit::usage, "there is no input; give --input STREAM=FILE or --input LOG");
  return host::open_inputs(host::inputs_of(descriptor_), options);
}

void print_report(const host::ReplayReport& report) {
  for (const std::string& warning : report.warnings) fmt::print(stderr, "eplc: warning: {}\n", warning);
  for (const std::string& note : report.notes) fmt::print(stderr, "eplc: note: {}\n", note);
}

}  // namespace eplc::driver
