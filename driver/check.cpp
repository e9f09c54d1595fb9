#include <fmt/core.h>

#include "driver/cli/commands.h"
#include "driver/cli/shared_options.h"
#include "driver/program.h"
#include "ir/printer.h"

namespace eplc::driver {
namespace {

struct CheckOptions {
  QueryOptions query;
  bool syntax_only = false;
  bool print_graph = false;
};

void check(const CheckOptions& options) {
  if (options.syntax_only) {
    ir::Sources sources;
    ir::Diagnostics diagnostics;
    frontend::check_syntax(sources, read_sources(options.query.files, sources), diagnostics);
    return report(diagnostics, sources);
  }
  const Program program = load_program(options.query);
  if (options.print_graph) fmt::print("{}", ir::print(program.graph));
}

}  // namespace

Command check_command() {
  Command command{
      "check", "Parse and type-check queries", {"eplc check steps.epl", "eplc check fall.epl --host imu.h -D LIMIT=3"}};
  auto& options = command.runs<CheckOptions>(check);
  add_queries(command, options.query).required();
  add_catalogue(command, options.query.catalogue);
  add_past(command, options.query);
  command.flag("--syntax-only", "Stop after parsing", options.syntax_only);
  command.flag("--print-graph", "Print the operator graph", options.print_graph).excludes("--syntax-only");
  return command;
}

}  // namespace eplc::driver
