#include "driver/revisions.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/exit.h"
#include "driver/split.h"
#include "ir/analysis.h"
#include "ir/hash.h"
#include "runtime/host/error.h"

namespace eplc::driver {
namespace {

void require_repeatable(const Program& program) {
  const ir::Graph& graph = program.graph;
  const auto is_impure = [&](const ir::Node& node) {
    return !std::holds_alternative<ir::Source>(node.op) && ir::effects_of(graph, node.op).impure;
  };
  const auto impure = std::ranges::find_if(graph.nodes, is_impure);
  if (impure == graph.nodes.end()) return;
  ir::Diagnostics diagnostics;
  diagnostics.error(impure->where,
                    "this calls host code that is not pure, which a revision could not take back; mark the function "
                    "as pure if it is, or keep no history");
  report(diagnostics, program.sources);
}

/// While a program drains, one window's last timer sets the time of the next one's rows, whatever their keys are.
std::map<std::string, std::uint32_t> revision_keys(const ir::Graph& graph) {
  std::map<std::string, std::uint32_t> keys;
  const auto fields = std::ranges::count_if(graph.nodes, holds_rows_back) <= 1 ? key_fields(graph) : std::nullopt;
  std::size_t input = 0;
  for (const ir::Node& node : graph.nodes) {
    const auto* source = std::get_if<ir::Source>(&node.op);
    if (source == nullptr || !fields) continue;
    if (const std::optional<std::uint32_t> field = (*fields)[input++]) keys[source->name] = *field;
  }
  return keys;
}

bool sheds(const placement::Plan& plan) {
  return std::ranges::any_of(plan.devices, [](const placement::Device& device) {
    return std::ranges::any_of(device.graph.nodes,
                               [](const ir::Node& node) { return ir::is_one_of<ir::Shed>(node.op); });
  });
}

void refuse_firmware_receivers(const placement::Plan& plan) {
  for (const placement::Link& link : plan.links) {
    if (link.channels.empty() || !plan.devices[link.from].keeps_history || plan.devices[link.to].keeps_history)
      continue;
    throw Failure(Exit::infeasible,
                  fmt::format("'{}' is a microcontroller, and cannot take the corrections of '{}'; deliver the outputs "
                              "on a Linux node, or keep no history",
                              plan.devices[link.to].name, plan.devices[link.from].name));
  }
}

}  // namespace

std::int64_t parse_history(std::string_view text) {
  const core::Time ms = host::parse_duration(text);
  if (ms == 0) throw host::UsageError("a history lasts a millisecond at least");
  return ms;
}

placement::History history_for(const Program& program, std::int64_t ms) {
  if (ms == 0) return {};
  require_repeatable(program);
  return {ms, revision_keys(program.graph)};
}

void keep_history(placement::Plan& plan, const Program& program, Firmware firmware) {
  if (plan.history.ms == 0) return;
  if (sheds(plan))
    throw Failure(Exit::fault, "results that are corrected cannot also be shed; keep no history, or give no 'quality'");
  plan.history = history_for(program, plan.history.ms);
  // Operators cannot move with their past.
  plan.alternatives.clear();
  for (placement::Device& device : plan.devices) {
    if (device.job && firmware == Firmware::as_it_is)
      throw Failure(Exit::fault, fmt::format("'{}' runs on Flink, and cannot keep a history", device.name));
    device.keeps_history = firmware == Firmware::stood_in_for || !is_microcontroller(device.profile);
    if (device.keeps_history) device.graph.fixed.reset();
    // Its frames do not say which key a row is of.
    if (!device.keeps_history && !device.graph.nodes.empty()) plan.history.keys.clear();
  }
  refuse_firmware_receivers(plan);
  std::string terms = "steps";
  for (const auto& [source, key] : plan.history.keys) terms += fmt::format(" {} {}", source, key);
  for (placement::Link& link : plan.links) {
    if (!plan.devices[link.from].keeps_history) continue;
    link.coding.columns.reset();
    link.id = ir::stable_hash(fmt::format("{:x} {}", link.id, terms));
  }
}

}  // namespace eplc::driver
