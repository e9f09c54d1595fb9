#include "driver/program.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "driver/catalogue/borrow.h"
#include "driver/control/replayed_changes.h"
#include "driver/exit.h"
#include "frontend/frontend.h"
#include "frontend/host/headers.h"
#include "frontend/op/op_header.h"
#include "ir/verifier.h"
#include "optimizer/optimizer.h"
#include "targets/embedded.h"

namespace eplc::driver {
namespace {

constexpr std::size_t kLargestSource = std::size_t{64} << 20;

std::string read_file(const std::string& path) {
  const auto fail = [&](const char* why) {
    return Failure(Exit::fault, fmt::format("cannot read '{}': {}", path, why));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) throw fail(std::strerror(errno));
  std::string text;
  char buffer[1 << 16];
  while (const std::size_t size = std::fread(buffer, 1, sizeof buffer, file.get())) {
    text.append(buffer, size);
    if (text.size() > kLargestSource) throw fail("it is larger than 64 MiB");
  }
  if (std::ferror(file.get()) != 0) throw fail(std::strerror(errno));
  return text;
}

std::vector<ir::FileId> read_queries(const std::vector<std::string>& paths, const QueryOptions& options,
                                     ir::Sources& sources) {
  std::vector<ir::FileId> files;
  for (const std::string& path : paths)
    files.push_back(sources.add(path, options.texts.contains(path) ? options.texts.at(path) : read_file(path)));
  return files;
}

frontend::HostLibrary read_host_library(const std::vector<std::string>& paths, Program& program) {
  ir::Sources& sources = program.sources;
  ir::Diagnostics diagnostics;
  frontend::HostLibrary library =
      frontend::read_host_headers(read_sources(paths, sources), sources, diagnostics, program.host_outline,
                                  targets::embedded_file(frontend::OpHeader::kPorts).value());
  report(diagnostics, sources);
  program.host_includes = library.included;
  return library;
}

}  // namespace

ir::FileId read_source(const std::string& path, ir::Sources& sources) { return sources.add(path, read_file(path)); }

std::vector<ir::FileId> read_sources(const std::vector<std::string>& paths, ir::Sources& sources) {
  std::vector<ir::FileId> files;
  files.reserve(paths.size());
  for (const std::string& path : paths) files.push_back(read_source(path, sources));
  return files;
}

void report(const ir::Diagnostics& diagnostics, const ir::Sources& sources) {
  for (const ir::Diagnostic& diagnostic : diagnostics.all()) fmt::print(stderr, "{}", ir::render(diagnostic, sources));
  if (diagnostics.has_errors()) throw Failure(Exit::fault);
}

Program load_program(const QueryOptions& options) {
  Program program{.compiler = options.compiler};
  std::vector<std::string> queries;
  std::vector<std::string> host_code = options.host_headers;
  for (const std::string& path : options.files) (frontend::is_op_path(path) ? host_code : queries).push_back(path);
  std::vector<ir::FileId> files = read_queries(queries, options, program.sources);
  program.borrowed = read_queries(options.borrowed, options, program.sources);
  borrow_statements(options, files, program);
  files.insert(files.begin(), program.borrowed.begin(), program.borrowed.end());
  const frontend::Options binding{options.defines, read_host_library(host_code, program), options.keeps,
                                  program.borrowed};
  ir::Diagnostics diagnostics;
  std::optional<ir::Graph> graph = frontend::build_graph(program.sources, files, binding, diagnostics, &program.survey);
  report(diagnostics, program.sources);
  check_borrowing(options, program);
  program.graph = std::move(graph).value();
  add_changes(program.graph, options.changes);
  ir::verify(program.graph);
  if (options.optimize) {
    program.written = std::move(program.graph);
    program.graph = optimizer::optimize(*program.written);
    ir::verify(program.graph);
  }
  return program;
}

}  // namespace eplc::driver
