#include "driver/sample/rehearse.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/placed/projects.h"
#include "driver/placed/run.h"
#include "driver/sample/probe.h"
#include "driver/sample/spans.h"

namespace eplc::driver {
namespace {

class NoResults final : public host::ResultSink {
  void take(const eplc_result* /*first*/, std::size_t /*count*/) override {}
};

/// A processor that has no emulator at all is no obstacle: its node just runs natively.
bool can_emulate(const Program& program, const placement::Plan& plan, std::size_t device) {
  if (!is_microcontroller(plan.devices[device].profile) || plan.devices[device].graph.nodes.empty()) return true;
  const codegen::Project project = project_of(program, plan, device);
  if (!project.platform) return true;
  if (!codegen::obstacle_to_building(project) && codegen::find_program(project.platform->emulator.front())) return true;
  fmt::print(stderr, "eplc: note: the instructions of {} are estimated; to have them counted, install {} {}\n",
             project.name, project.platform->packages, project.platform->emulator_package);
  return false;
}

placement::NodeEvidence evidence_of(const NodeTotals& node, double seconds) {
  const auto per_s = [&](std::uint64_t count) { return static_cast<double>(count) / seconds; };
  placement::NodeEvidence evidence;
  // A device in service does not wake its radio for the frame that ends a run.
  const std::uint64_t frames = node.totals.frames;
  if (frames > 0) evidence.sent = {per_s(node.totals.bytes), per_s(frames > 1 ? frames - 1 : 1)};
  if (node.image) {
    evidence.image = {node.image->static_ram, node.image->flash};
    evidence.instructions_per_s = per_s(node.totals.instructions);
  }
  return evidence;
}

}  // namespace

placement::Evidence rehearse(const Program& program, const placement::Plan& plan, const host::InputOptions& sample) {
  const auto is_fleet = [](const placement::Device& device) { return device.count > 1; };
  if (sample.files.empty() || std::ranges::any_of(plan.devices, is_fleet)) return {};
  const auto span = spans_of(program.graph, sample).whole;
  if (!span) return {};

  placement::Plan quiet = plan;
  PlanRun run{.input = sample, .emulate = Emulate::microcontrollers};
  for (std::size_t device = 0; device < plan.devices.size(); ++device) {
    silence_host_sinks(quiet.devices[device].graph);
    quiet.devices[device].arguments.clear();
    if (!can_emulate(program, plan, device)) run.emulate = Emulate::none;
  }
  NoResults results;
  const PlanOutcome outcome = run_plan(program, quiet, run, results);
  for (const std::string& warning : outcome.report.warnings)
    fmt::print(stderr, "eplc: warning: on the sample, {}\n", warning);
  placement::Evidence evidence;
  for (const NodeTotals& node : outcome.nodes) {
    evidence[static_cast<placement::DeviceId>(node.device - quiet.devices.data())] = evidence_of(node, span->seconds());
  }
  return evidence;
}

}  // namespace eplc::driver
