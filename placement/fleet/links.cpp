#include "placement/fleet/links.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "ir/analysis.h"
#include "ir/hash.h"
#include "ir/verifier.h"
#include "placement/fleet/forwarders.h"

namespace eplc::placement {
namespace {

using ir::NodeId;

/// Whether the node needs the order of events within a millisecond.
bool merges_events(const Plan& plan, std::size_t device) {
  const ir::Graph& graph = plan.devices[device].graph;
  std::uint32_t inputs = has_sources(graph) ? 1 : 0;
  for (const Link& link : plan.links) {
    if (link.to == device && !link.channels.empty()) inputs += plan.devices[link.from].count;
  }
  return inputs > 1 || ir::reads_turn(graph);
}

bool needs_order(const Plan& plan, const Link& link) {
  return merges_events(plan, link.to) || plan.devices[link.to].count > 1 ||
         std::ranges::any_of(plan.links, [&](const Link& next) {
           return next.from == link.to && !next.channels.empty() && needs_order(plan, next);
         });
}

class LinkFinisher {
 public:
  LinkFinisher(Plan& plan, const Deployment& deployment)
      : plan_(plan), deployment_(deployment), system_(deployment.system) {}

  void run() {
    note_keyings();
    for (DeviceId device = 0; device < plan_.devices.size(); ++device) {
      plan_.devices[device].count = system_[device].count;
      plan_.devices[device].forward_only = system_[device].forward_only;
      set_patience(device);
      if (system_[device].count > 1) describe_class(device);
    }
    for (auto device = static_cast<DeviceId>(plan_.devices.size()); device-- > 0;) mark_timeless(device);
    for (DeviceId device = 0; device < plan_.devices.size(); ++device) {
      for (Link* link : links(&Link::from, device)) seal(*link);
      ir::verify(plan_.devices[device].graph);
    }
  }

 private:
  std::vector<Link*> links(std::uint32_t Link::* end, DeviceId device) {
    std::vector<Link*> found;
    for (Link& link : plan_.links) {
      if (link.*end == device && !link.channels.empty()) found.push_back(&link);
    }
    return found;
  }

  ir::Node& send_of(const Link& link, const Channel& channel) {
    return plan_.devices[link.from].graph.nodes[channel.send];
  }
  ir::Node& receive_of(const Link& link, const Channel& channel) {
    return plan_.devices[link.to].graph.nodes[channel.receive];
  }

  void note_keyings() {
    for (const Keying& keying : deployment_.fleet.keyings) {
      if (!keying.is_area) plan_.devices[keying.node].device_keys = keying.fields;
      for (const auto& [source, field] : keying.fields) {
        if (keying.is_area) plan_.areas.push_back({source, field, keying.node});
      }
    }
    plan_.anchors = anchors_of(deployment_.graph);
  }

  /// How far behind the wall clock the sender's rows may be when they arrive.
  double lag_ms(const Link& link) {
    double before = 0;
    for (const Link* earlier : links(&Link::to, link.from))
      before = std::max({before, lag_ms(*earlier), static_cast<double>(earlier->patience_ms)});
    return before + static_cast<double>(link.batch_ms) + (1000 * link.delay_s);
  }

  void set_patience(DeviceId device) {
    const std::vector<Link*> incoming = links(&Link::to, device);
    const auto is_from_class = [&](const Link* link) { return system_[link->from].count > 1; };
    const bool has_deadline =
        system_[device].deadline_s || system_[device].count > 1 || std::ranges::any_of(incoming, is_from_class);
    if (!has_deadline || plan_.devices[device].graph.fixed) return;
    for (Link* link : incoming)
      link->patience_ms =
          std::llround(lag_ms(*link) + (1000 * grace_s(system_[device], link->batch_ms, link->progress)));
  }

  void describe_class(DeviceId device) {
    const ir::Graph& graph = plan_.devices[device].graph;
    const auto ranked = ranked_rows(graph);
    const ir::Partitioning keyed =
        ir::partition_by(graph, Keying{.fields = plan_.devices[device].device_keys}.in(graph));
    for (Link* link : links(&Link::from, device)) {
      for (Channel& channel : link->channels) {
        for (const ir::ColumnId key : keyed.key_columns[channel.send]) {
          if (ir::is_integer(graph[key].type) || graph[key].type == ir::kString) channel.device_key = key;
        }
        if (plan_.devices[link->to].graph.fixed) continue;
        std::get<ir::Receive>(receive_of(*link, channel).op).device_key = channel.device_key;
        // Gathering goes channel by channel, and would lose the order among one device's channels.
        const bool is_merged = std::get<ir::Send>(graph[channel.send].op).ordered && system_.per_device;
        if (ranked[channel.send] && !is_merged) gather(*link, channel, *ranked[channel.send]);
      }
    }
  }

  /// A relay passes a rank on in a column of its own.
  void gather(const Link& link, const Channel& channel, bool together) {
    ir::ColumnId rank{};
    for (Device& device : plan_.devices) rank = device.graph.columns.add({"rank", ir::kLong});
    std::get<ir::Send>(send_of(link, channel).op).rank = rank;
    std::get<ir::Receive>(receive_of(link, channel).op).gathering = {rank, together};
    send_of(link, channel).output.push_back(rank);
    receive_of(link, channel).output.push_back(rank);
  }

  void mark_timeless(DeviceId device) {
    ir::Graph& graph = plan_.devices[device].graph;
    ir::Table<NodeId, bool> forwards_timeless(graph.nodes.size());
    for (const Link* link : links(&Link::from, device)) {
      for (const Channel& channel : link->channels)
        forwards_timeless[channel.send] = std::get<ir::Receive>(receive_of(*link, channel).op).timeless;
    }
    std::vector<NodeId> timely = graph.nodes.ids();
    std::erase_if(timely, [&](NodeId id) {
      const ir::Op& op = graph[id].op;
      const bool stateless = ir::is_rowwise(op) || ir::is_one_of<ir::Receive, ir::Stream, ir::Shed, ir::Rank>(op);
      return std::holds_alternative<ir::Sink>(op) || forwards_timeless[id] ||
             (stateless && ir::effects_of(graph, op).deterministic());
    });
    std::set<NodeId> leads_to_state(timely.begin(), timely.end());
    for (std::size_t i = 0; i < timely.size(); ++i) {
      for (const NodeId input : graph[timely[i]].inputs) {
        if (leads_to_state.insert(input).second) timely.push_back(input);
      }
    }
    for (const NodeId id : graph.nodes.ids()) {
      if (auto* receive = std::get_if<ir::Receive>(&graph.nodes[id].op))
        receive->timeless = !leads_to_state.contains(id);
    }
  }

  /// Hashes what the nodes before the link compute, and what it carries.
  void seal(Link& link) {
    const Device& sender = plan_.devices[link.from];
    std::string text = fmt::format("{} {} {} {} {}:", sender.name, link.payload_bytes, link.batch_ms, link.progress,
                                   to_string(link.coding));
    for (const Link* earlier : links(&Link::to, link.from)) text += fmt::format("{:x};", earlier->id);
    for (const ir::Node& node : sender.graph.nodes) {
      if (std::holds_alternative<ir::Send>(node.op)) continue;
      text += fmt::format("{} {:x};", ir::kind_name(node.op), sender.graph.statements[node.statement].fingerprint);
    }
    for (const Channel& channel : link.channels) {
      std::get<ir::Send>(send_of(link, channel).op).urgent = channel.urgent;
      text += fmt::format("{} {} {}(", channel.shape.single, channel.shape.removes, channel.shape.ticks);
      for (const ir::ColumnId column : send_of(link, channel).output)
        text += fmt::format("{} {},", sender.graph[column].name, ir::to_string(sender.graph[column].type));
    }
    link.ordered = needs_order(plan_, link);
    link.id = ir::stable_hash(text + (link.ordered ? "ordered" : ""));
  }

  Plan& plan_;
  const Deployment& deployment_;
  const System& system_;
};

}  // namespace

ir::Table<NodeId, std::optional<bool>> ranked_rows(const ir::Graph& graph) {
  ir::Table<NodeId, std::optional<bool>> together(graph.nodes.size());
  const ir::Consumers consumers = ir::consumers_of(graph);
  std::vector<NodeId> pending;
  for (const NodeId id : graph.nodes.ids()) {
    const auto* receive = std::get_if<ir::Receive>(&graph[id].op);
    if (const auto* rank = std::get_if<ir::Rank>(&graph[id].op)) together[id] = rank->together;
    if (receive != nullptr && receive->gathering) together[id] = receive->gathering->together;
    if (together[id]) pending.push_back(id);
  }
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    for (const NodeId reader : consumers[id]) {
      if (together[reader]) continue;
      together[reader] = together[id].value() && !std::holds_alternative<ir::Stream>(graph[reader].op);
      pending.push_back(reader);
    }
  }
  return together;
}

std::uint32_t anchors_of(const ir::Graph& graph) {
  std::uint32_t anchors = 0;
  for (const ir::Node& node : graph.nodes) {
    const auto* combine = std::get_if<ir::Combine>(&node.op);
    if (combine != nullptr && !combine->reference) anchors = std::max(anchors, combine->anchor + 1);
  }
  return anchors;
}

/// With progress, waiting costs nothing until a device fails, so by default one frame may be lost or repeated.
double grace_s(const SystemNode& receiver, std::int64_t batch_ms, bool progress) {
  constexpr double kWithProgressS = 30;
  constexpr double kWithoutS = 1;
  return receiver.deadline_s.value_or(progress ? std::max(kWithProgressS, static_cast<double>(batch_ms) / 1000)
                                               : kWithoutS);
}

void finish_links(Plan& plan, const Deployment& deployment) {
  for (std::size_t i = 0; i < plan.links.size(); ++i)
    plan.links[i].delay_s = deployment.system.links.at(i).transport.delay_s;
  plan.per_device = deployment.system.per_device;
  bypass_forwarders(plan, deployment.system);
  LinkFinisher(plan, deployment).run();
}

}  // namespace eplc::placement
