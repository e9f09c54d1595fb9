#include "placement/fleet/forwarders.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "ir/diagnostics.h"

namespace eplc::placement {
namespace {

/// The forwarder cannot copy rows, so their sender does.
ir::NodeId send_again(ir::Graph& graph, ir::NodeId send) {
  ir::Node copy = graph[send];
  copy.statement = (graph.nodes.end() - 1)->statement;
  return graph.nodes.add(std::move(copy));
}

/// Joins the links into a forwarder with those out of it. The first way of a link keeps that link's number.
void bypass(Plan& plan, std::uint32_t forwarder) {
  const ir::Graph relay = plan.devices[forwarder].graph;
  const std::vector<Link> before = plan.links;
  for (Link& link : plan.links) {
    if (link.from == forwarder || link.to == forwarder) link.channels.clear();
  }
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> ways;
  std::map<std::uint32_t, bool> reused;
  std::set<std::pair<std::uint32_t, std::uint32_t>> taken_once;
  const auto way_of = [&](std::uint32_t in, std::uint32_t out) {
    const auto [way, is_new] = ways.try_emplace({in, out}, in);
    if (!is_new) return way->second;
    if (std::exchange(reused[in], true)) {
      way->second = static_cast<std::uint32_t>(plan.links.size());
      plan.links.emplace_back();
    }
    Link& joined = plan.links[way->second] = before[in];
    joined.channels.clear();
    joined.to = before[out].to;
    joined.via.push_back(forwarder);
    joined.payload_bytes = std::min(joined.payload_bytes, before[out].payload_bytes);
    joined.delay_s += before[out].delay_s;
    joined.progress |= before[out].progress;
    return way->second;
  };
  for (std::uint32_t out = 0; out < before.size(); ++out) {
    if (before[out].from != forwarder) continue;
    for (const Channel& second : before[out].channels) {
      const auto& taken = std::get<ir::Receive>(relay[relay[second.send].inputs.front()].op);
      const std::uint32_t number = way_of(taken.link, out);
      Link& link = plan.links[number];
      Channel channel = before[taken.link].channels.at(taken.channel);
      ir::Graph& sender = plan.devices[link.from].graph;
      if (!taken_once.emplace(taken.link, taken.channel).second) channel.send = send_again(sender, channel.send);
      auto& send = std::get<ir::Send>(sender.nodes[channel.send].op);
      auto& receive = std::get<ir::Receive>(plan.devices[link.to].graph.nodes[second.receive].op);
      send.link = receive.link = number;
      send.channel = receive.channel = static_cast<std::uint32_t>(link.channels.size());
      channel.receive = second.receive;
      link.channels.push_back(channel);
    }
  }
  plan.devices[forwarder].graph.nodes = {};
}

}  // namespace

void bypass_forwarders(Plan& plan, const System& system) {
  for (DeviceId device = 0; device < system.size(); ++device) {
    if (system[device].forward_only) bypass(plan, device);
  }
}

}  // namespace eplc::placement
