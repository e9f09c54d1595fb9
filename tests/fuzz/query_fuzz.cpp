// Any text as a query file. What is accepted must give a sound graph, before and after the optimizer, and code.
#include "codegen/fragment.h"
#include "frontend/frontend.h"
#include "ir/verifier.h"
#include "optimizer/optimizer.h"
#include "tests/fuzz/target.h"

void eplc::fuzz::test(std::string_view input) {
  ir::Sources sources;
  ir::Diagnostics diagnostics;
  const auto graph = frontend::build_graph(sources, {sources.add("q.epl", std::string(input))}, {}, diagnostics);
  for (const ir::Diagnostic& diagnostic : diagnostics.all()) require(!ir::render(diagnostic, sources).empty());
  require(graph.has_value() != diagnostics.has_errors());
  if (!graph) return;
  ir::verify(*graph);
  const ir::Graph optimized = optimizer::optimize(*graph);
  ir::verify(optimized);
  codegen::print_fragment(optimized, sources, {.name = "fuzzed"});
}
