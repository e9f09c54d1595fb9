#include "codegen/device.h"

#include <algorithm>

#include "codegen/control_routes.h"
#include "ir/analysis.h"

namespace eplc::codegen {
namespace {

using placement::Link;

/// What a plan's links mean for each of its nodes.
class Topology {
 public:
  explicit Topology(const placement::Plan& plan) : plan_(plan), fleet_(plan.devices.size()) {
    for (std::size_t device = 0; device < plan.devices.size(); ++device) {
      const placement::Device& node = plan.devices[device];
      if (node.count > 1 && has_sources(node.graph)) fleet_[device] = node.count;
      for (const Link& link : plan.links) {
        if (link.to == device && !link.channels.empty()) fleet_[device] += fleet_[link.from];
      }
    }
  }

  /// The devices of classes that report to one device of this node.
  std::uint32_t devices_behind(std::size_t device) const {
    std::uint32_t devices = 0;
    for (const Link& link : plan_.links) {
      if (link.to == device && !link.channels.empty()) devices += fleet_[link.from];
    }
    return share(devices, device);
  }

  LinkEnd end_of(std::uint32_t number, const placement::Device& peer) const {
    const Link& link = plan_.links[number];
    // A microcontroller serves one device.
    const std::uint32_t senders = plan_.devices[link.to].graph.fixed ? 1 : plan_.devices[link.from].count;
    const placement::Device& sender = plan_.devices[link.from];
    const bool tells_silence = devices_behind(link.from) > 0 && !sender.graph.fixed && !sender.keeps_history;
    std::vector<ir::NodeId> places(link.channels.size());
    std::ranges::transform(link.channels, places.begin(), &placement::Channel::receive);
    return {.peer = peer.name,
            .number = number,
            .channels = static_cast<std::uint32_t>(link.channels.size()) + (tells_silence ? 1 : 0),
            .frame_bytes = link.payload_bytes,
            .batch_ms = link.batch_ms,
            .heartbeat = link.progress,
            .ordered = link.ordered,
            .coding = link.coding,
            .id = link.id,
            .senders = senders,
            .expected = std::max(senders / plan_.devices[link.to].count, 1U),
            .devices_each = link.progress ? share(fleet_[link.from], link.from) : 0,
            .patience_ms = link.patience_ms,
            .tells_silence = tells_silence,
            .places = std::move(places),
            .from_firmware = !sender.keeps_history};
  }

 private:
  std::uint32_t share(std::uint32_t devices, std::size_t node) const {
    return (devices + plan_.devices[node].count - 1) / plan_.devices[node].count;
  }

  const placement::Plan& plan_;
  /// For each node, the devices of classes whose events reach or arise on any of its own.
  std::vector<std::uint32_t> fleet_;
};

}  // namespace

Links links_of(const placement::Plan& plan, std::size_t device) {
  const Topology topology(plan);
  const placement::Device& node = plan.devices[device];
  Links links{.count = node.count,
              .devices = topology.devices_behind(device),
              .anchors = plan.anchors,
              .device_keys = node.device_keys,
              .history = node.keeps_history ? plan.history : placement::History()};
  for (std::uint32_t number = 0; number < plan.links.size(); ++number) {
    const Link& link = plan.links[number];
    if (link.channels.empty()) continue;
    if (link.from == device) links.out.push_back(topology.end_of(number, plan.devices[link.to]));
    if (link.to != device) continue;
    LinkEnd end = topology.end_of(number, plan.devices[link.from]);
    end.first_sender = links.senders();
    links.in.push_back(std::move(end));
  }
  return links;
}

Fragment print_device(const placement::Plan& plan, std::size_t device, const ir::Sources& sources,
                      bool on_this_machine) {
  const placement::Device& node = plan.devices[device];
  Links links = links_of(plan, device);
  links.lines = control_routes(plan, device);
  return print_fragment(
      node.graph, sources,
      {node.symbol, std::move(links), is_microcontroller(node.profile) && !on_this_machine, !node.keeps_history});
}

}  // namespace eplc::codegen
