#include "driver/simulation/stage.h"

#include <fmt/core.h>

#include <algorithm>

#include "codegen/device.h"
#include "driver/execution.h"
#include "driver/exit.h"
#include "driver/load/virtual_load.h"

namespace eplc::driver::simulation {

// Links of columns need the node program's codecs, so here they carry the same rows as frames.
Stage::Stage(const Program& planned, const placement::Plan& chosen, core::Time begins)
    : program(planned), plan(chosen), from(begins), code(chosen.devices.size()), states(code.size()) {
  if (plan.history.ms > 0 && std::ranges::none_of(plan.devices, &placement::Device::keeps_history))
    throw Failure(Exit::usage, "a system with a 'history' cannot run on Flink, nor with --add or --remove");
  placement::Plan framed = plan;
  for (placement::Link& link : framed.links) link.coding.columns.reset();
  begin_unshed(framed);
  for (std::size_t node = 0; node < code.size(); ++node) {
    const placement::Device& device = framed.devices[node];
    if (device.graph.nodes.empty()) continue;
    codegen::Fragment text = codegen::print_device(framed, node, program.sources, true);
    states[node] = text.states;
    code[node] = &load_fragment(program, device.symbol, std::move(text));
  }
}

void check_succession(const Stage& earlier, const Stage& later) {
  // The fingerprint of a statement, a node, and what it is saved under there.
  std::multimap<std::uint64_t, std::pair<std::size_t, std::uint64_t>> saved;
  for (std::size_t node = 0; node < earlier.states.size(); ++node) {
    for (const auto& [statement, state] : earlier.states[node])
      saved.insert({earlier.plan.devices[node].graph.statements[statement].fingerprint, {node, state}});
  }
  ir::Diagnostics diagnostics;
  for (std::size_t node = 0; node < later.states.size(); ++node) {
    for (const auto& [id, state] : later.states[node]) {
      const ir::Statement& statement = later.plan.devices[node].graph.statements[id];
      const auto [first, last] = saved.equal_range(statement.fingerprint);
      const auto is_kept = [kept = std::pair(node, state)](const auto& entry) { return entry.second == kept; };
      // One that nobody read has kept nothing, though it should have.
      const bool ran =
          std::ranges::count(earlier.program.graph.statements, statement.fingerprint, &ir::Statement::fingerprint) > 0;
      if (!ran || std::any_of(first, last, is_kept)) continue;
      diagnostics.error(statement.where,
                        fmt::format("the change at {} would reset the state of this statement", later.from),
                        "its readers decide what it stores; try --no-optimize, or run them from the start");
    }
  }
  report(diagnostics, later.program.sources);
}

}  // namespace eplc::driver::simulation
