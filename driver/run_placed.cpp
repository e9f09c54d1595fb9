#include <fmt/format.h>

#include "driver/build_choice.h"
#include "driver/execution.h"
#include "driver/options.h"
#include "driver/placed/boundary.h"
#include "driver/placed/fed_sources.h"
#include "driver/placed/projects.h"
#include "driver/placed/run.h"
#include "driver/plan.h"
#include "driver/revisions.h"
#include "driver/run_output.h"
#include "driver/simulation/simulate.h"

namespace eplc::driver {
namespace {

void print_stats(const placement::Plan& plan, const NodeTotals& node) {
  const host::script::Totals& totals = node.totals;
  const std::string& name = node.device->name;
  if (node.image) {
    const bool per_sample = totals.stats.events > 0;
    fmt::print(stderr, "{}: {}, {} B of stack, {:.1f} instructions {} (emulated)\n", name, describe(*node.image),
               totals.stack_bytes,
               static_cast<double>(totals.instructions) / static_cast<double>(per_sample ? totals.stats.events : 1),
               per_sample ? "per sample" : "in all");
  }
  std::vector<std::string> receivers;
  for (const placement::Link& link : plan.links) {
    if (&plan.devices[link.from] == node.device && !link.channels.empty())
      receivers.push_back(plan.devices[link.to].name);
  }
  if (!receivers.empty())
    fmt::print(stderr, "{} -> {}: {} B in {} frames\n", name, fmt::join(receivers, ", "), totals.bytes, totals.frames);
}

}  // namespace

void run_placed(const RunOptions& options) {
  Program program = load_program(options.query);
  require_fed_sources(program.graph, options.input);
  placement::Plan plan = plan_program(program, options.system, {.reports = false});
  if (options.history_ms > 0) plan.history.ms = options.history_ms;
  keep_history(plan, program, Firmware::stood_in_for);
  program.is_brief = is_brief(program, plan, options);
  if (is_of_fleet(plan) || !options.outages.empty()) return simulate(program, plan, options);
  const Boundary boundary(program.graph);
  RunOutput output(program, options, boundary.outputs(), plan.history.ms);
  const Emulate emulate = options.emulate ? Emulate::all : Emulate::none;
  PlanOutcome outcome = run_plan(
      program, plan,
      {options.input, options.replay.drain, emulate, options.faults, &output.progress, options.stats, &output.stored},
      output.stored.intercept(boundary.outputs(), output.printer));
  output.finish(outcome.report);
  for (std::size_t i = 0; options.stats && i < outcome.nodes.size(); ++i) print_stats(plan, outcome.nodes[i]);
}

}  // namespace eplc::driver
