#pragma once

#include "ir/graph.h"
#include "ir/workload.h"

// The operations that functions and aggregates come to. Those that take the same instructions share a name.
namespace eplc::optimizer {

/// One call, without its operands: `x - y` on doubles is one `add.double`.
ir::Work call_work(const ir::Graph& graph, const ir::Call& call, ir::Type result);
ir::Work host_work(const ir::Graph& graph, ir::HostFunctionId function);

/// Adding one value to an accumulator, or taking it out. `sliding` says that values also leave.
ir::Work accumulate_work(const ir::Graph& graph, const ir::AggregateCall& call, bool sliding);
/// Reading an accumulator's result.
ir::Work result_work(const ir::Graph& graph, const ir::AggregateCall& call);

}  // namespace eplc::optimizer
