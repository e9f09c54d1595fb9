#include "driver/simulation/stage.h"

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

}  // namespace eplc::driver::simulation
