#include "driver/threads.h"

#include <sched.h>

#include <algorithm>

#include "driver/split.h"

namespace eplc::driver {
namespace {

/// One thread reads at a time and one writes, so more than this seldom help.
constexpr std::size_t kMostThreadsByDefault = 4;
constexpr std::size_t kMostThreads = 64;

std::size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/// Such code may print between the results, or share anything with the code that makes events.
bool runs_host_effects(const ir::Graph& graph) {
  const auto is_generated = [](const ir::Node& node) {
    const auto* source = std::get_if<ir::Source>(&node.op);
    return source != nullptr && source->generator;
  };
  // Nothing says that the libraries which an operator calls can be shared.
  const auto calls_libraries = [](const ir::HostFunction& f) { return f.op && f.needs.operating_system; };
  return std::ranges::any_of(graph.nodes, is_generated) || std::ranges::any_of(graph.host_functions, calls_libraries) ||
         !std::ranges::all_of(graph.host_functions, &ir::HostFunction::pure);
}

}  // namespace

host::ThreadOptions plan_threads(const Program& program, const RunOptions& options) {
  const std::size_t asked = options.query.threads;
  host::ThreadOptions plan{asked > 0 ? std::min(asked, kMostThreads) : std::min(usable_cores(), kMostThreadsByDefault)};
  if (runs_host_effects(program.graph)) plan.threads = 1;
  plan.split_after = options.split_after;
  if (options.replay.checkpoint_every == 0) plan.split = [&] { return split_of(program, options); };
  return plan;
}

}  // namespace eplc::driver
