// Any text as a `.op` file. Each place in the header that is made of it must lead back into the file.
#include "frontend/op/op_header.h"
#include "tests/fuzz/target.h"

void eplc::fuzz::test(std::string_view input) {
  ir::Sources sources;
  ir::Diagnostics diagnostics;
  const auto op = frontend::parse_op_file(sources, sources.add("step.op", std::string(input)), diagnostics);
  for (const ir::Diagnostic& diagnostic : diagnostics.all()) require(!ir::render(diagnostic, sources).empty());
  require(op.has_value() != diagnostics.has_errors());
  if (!op) return;
  const frontend::OpHeader header(*op, sources);
  for (std::uint32_t offset = 0; offset < header.text().size(); offset += 7)
    require(header.origin(offset).begin <= input.size());
}
