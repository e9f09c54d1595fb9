#include "driver/execution.h"

#include <fmt/core.h>

#include <algorithm>

#include "codegen/fragment.h"
#include "codegen/host_source.h"
#include "driver/exit.h"
#include "driver/host_code.h"
#include "frontend/op/op_header.h"
#include "runtime/host/source_text.h"

namespace eplc::driver {
namespace {

bool is_fed(const ir::Source& source, host::Inputs inputs, const host::InputOptions& options) {
  return std::ranges::any_of(options.files, [&](const host::InputFile& file) {
    return file.stream.empty() || host::find_input(inputs, file.stream) == host::find_input(inputs, source.name);
  });
}

host::TextFile generate(const Program& program, const ir::Source& source) {
  const std::string name = "eplc_source";
  const codegen::NativeJob job =
      job_of(program, name, {"", codegen::print_host_source(program.graph, program.sources, source, name)});
  std::shared_ptr<host::Source> events(codegen::NativeFragment(job).function<host::Source*()>("_open")());
  const auto& call = std::get<ir::HostCall>(program.graph[source.generator.value()].kind);
  return host::text_of(std::move(events), program.graph.host_functions[call.function].name + "()");
}

const core::Descriptor& load_descriptor(const codegen::NativeJob& job) {
  return *codegen::NativeFragment(job).function<const core::Descriptor*()>("_descriptor")();
}

}  // namespace

codegen::NativeJob job_of(const Program& program, const std::string& name, codegen::Fragment text) {
  codegen::NativeJob job{.name = name, .optimize = !program.is_brief, .compiler = program.compiler};
  job.text = {std::move(text.header), guard_against_macros(program, std::move(text.source))};
  for (const ir::FileId header : program.graph.host_headers) {
    const std::string& path = job.host_headers.emplace_back(program.sources.path(header));
    if (frontend::OpHeader::is_path(path)) job.made_headers[path] = program.sources.text(header);
  }
  return job;
}

codegen::NativeJob native_job(const Program& program, const placement::History& history) {
  const std::string name = "eplc_query";
  const bool columns = !program.is_brief && history.ms == 0;
  return job_of(program, name,
                codegen::print_fragment(program.graph, program.sources,
                                        {.name = name, .links = {.history = history}, .columns = columns}));
}

const core::Descriptor& load_fragment(const Program& program, const placement::History& history) {
  return load_descriptor(native_job(program, history));
}

const core::Descriptor& load_fragment(const Program& program, const std::string& name, codegen::Fragment text) {
  return load_descriptor(job_of(program, name, std::move(text)));
}

std::unique_ptr<host::Intake> open_events(const Program& program, host::Inputs inputs,
                                          const host::InputOptions& options) {
  auto intake = std::make_unique<host::Intake>(inputs, options);
  intake->add_files();
  for (const ir::Node& node : program.graph.nodes) {
    const auto* source = std::get_if<ir::Source>(&node.op);
    if (source == nullptr || !source->generator || is_fed(*source, inputs, options)) continue;
    intake->add(source->name, generate(program, *source));
  }
  if (!intake->has_texts()) throw Failure(Exit::usage, "there is no input; give --input STREAM=FILE or --input LOG");
  return intake;
}

void print_report(const host::ReplayReport& report) {
  for (const std::string& warning : report.warnings) fmt::print(stderr, "eplc: warning: {}\n", warning);
  for (const std::string& note : report.notes) fmt::print(stderr, "eplc: note: {}\n", note);
}

}  // namespace eplc::driver
