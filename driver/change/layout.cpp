#include "driver/change/layout.h"

#include <fmt/core.h>

#include "codegen/device.h"
#include "driver/placed/projects.h"
#include "ir/hash.h"
#include "ir/walk.h"
#include "placement/lock/keeping.h"

namespace eplc::driver {
namespace {

std::string why_fixed(const placement::Device& device) {
  if (is_microcontroller(device.profile)) return "is a microcontroller, and would have to be flashed";
  if (device.job) return "is a Flink job, and would have to be submitted again";
  if (device.has_replica) return "has a replica, which would not change with it";
  const bool is_app = device.profile.target == placement::Target::phone && device.agents.empty();
  return is_app ? "is an app, and would have to be built again" : "";
}

void add_node(Layout& layout, const Program& program, const placement::Plan& plan, std::size_t position) {
  const placement::Device& device = plan.devices[position];
  const std::vector<std::string> names = placement::statement_names(device.graph, program.sources);
  const codegen::Fragment fragment =
      device.job ? codegen::Fragment() : codegen::print_device(plan, position, program.sources);
  Layout::Node node{device.count, why_fixed(device), printed_for(program, plan, position, fragment).program_id(), 0,
                    device.arguments};
  for (const auto& [statement, fingerprint] : fragment.states) node.states[fingerprint] = names[ir::index(statement)];
  std::string work;
  for (const ir::Node& op : device.graph.nodes) {
    if (const auto* source = std::get_if<ir::Source>(&op.op)) node.inputs.insert(source->name);
    if (const auto* sink = std::get_if<ir::Sink>(&op.op)) node.outputs.insert(sink->name);
    if (ir::is_one_of<ir::Send, ir::Receive>(op.op)) continue;
    work += fmt::format("{} {:x};", ir::kind_name(op.op), device.graph.statements[op.statement].fingerprint);
    layout.statements[names[ir::index(op.statement)]] += std::holds_alternative<ir::Filter>(op.op) ? 1 : 0;
  }
  node.work = ir::stable_hash(work);
  layout.nodes[device.name] = std::move(node);
}

}  // namespace

std::set<std::string> Layout::all(std::set<std::string> Node::* names) const {
  std::set<std::string> found;
  for (const auto& [name, node] : nodes) found.insert((node.*names).begin(), (node.*names).end());
  return found;
}

Layout layout_of(const Program& program, const placement::Plan& plan) {
  Layout layout{.anchors = plan.anchors, .is_balanced = !plan.alternatives.empty()};
  for (std::size_t device = 0; device < plan.devices.size(); ++device) {
    if (!plan.devices[device].graph.nodes.empty()) add_node(layout, program, plan, device);
  }
  for (const placement::Link& link : plan.links) {
    if (!link.channels.empty())
      layout.links.push_back({plan.devices[link.from].name, plan.devices[link.to].name, link.id});
  }
  return layout;
}

}  // namespace eplc::driver
