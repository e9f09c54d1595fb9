#include <fmt/core.h>

#include "driver/commands.h"
#include "driver/program.h"
#include "ir/printer.h"

namespace eplc::driver {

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

}  // namespace eplc::driver
