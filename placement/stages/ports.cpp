#include "placement/stages/ports.h"

#include <algorithm>

#include "ir/partitioning.h"

namespace eplc::placement {
namespace {

using ir::NodeId;
using Entering = std::map<NodeId, Rows>;

/// Follows rows from the sources of a plan over its links.
class Tracer {
 public:
  explicit Tracer(const Plan& plan) : plan_(plan) {}

  /// Devices are asked for in their order.
  Entering entering(std::uint32_t device) {
    const ir::Graph& graph = plan_.devices[device].graph;
    Entering all;
    for (const NodeId id : graph.nodes.ids()) {
      if (const auto* source = std::get_if<ir::Source>(&graph[id].op)) all[id] = of_source(device, *source);
      if (const auto* receive = std::get_if<ir::Receive>(&graph[id].op))
        all[id] = sent_[{receive->link, receive->channel}];
    }
    return all;
  }

  void pass(std::uint32_t device) {
    const ir::Graph& graph = plan_.devices[device].graph;
    const Entering in = entering(device);
    ir::Table<NodeId, Rows> rows = rows_of(graph, in);
    for (const std::size_t keying : keyings_kept_by(device)) follow(keying, graph, in, rows);
    for (const NodeId id : graph.nodes.ids()) {
      if (const auto* send = std::get_if<ir::Send>(&graph[id].op))
        sent_[{send->link, send->channel}] = rows[graph[id].inputs.front()];
    }
  }

 private:
  /// A keying's number is that of its class, for an area plus the number of classes.
  Rows of_source(std::uint32_t device, const ir::Source& source) {
    Rows rows{std::vector{static_cast<NodeId>(sources_++)}};
    const auto& keys = plan_.devices[device].device_keys;
    if (keys.contains(source.name)) rows.sender_keys[device] = keys.at(source.name);
    for (const Area& area : plan_.areas) {
      if (area.source == source.name) rows.sender_keys[plan_.devices.size() + area.device] = area.field;
    }
    return rows;
  }

  /// Rows of one key stay together only while there is one way for them.
  std::vector<std::size_t> keyings_kept_by(std::uint32_t device) const {
    const auto leaves_it = [&](const Link& link) { return link.from == device && !link.channels.empty(); };
    std::vector<std::size_t> keyings;
    if (std::ranges::count_if(plan_.links, leaves_it) != 1) return keyings;
    const Link& link = *std::ranges::find_if(plan_.links, leaves_it);
    const bool is_last = std::ranges::none_of(
        plan_.links, [&](const Link& next) { return next.from == link.to && !next.channels.empty(); });
    for (std::size_t keying = 0; keying < 2 * plan_.devices.size(); ++keying) {
      // The area of a node that the rows have yet to pass, or that they skip, says nothing of this sender.
      if (!is_last || has_passed(keying % plan_.devices.size(), device)) keyings.push_back(keying);
    }
    return keyings;
  }

  bool has_passed(std::size_t earlier, std::uint32_t device) const {
    return earlier == device || std::ranges::any_of(plan_.links, [&](const Link& link) {
             return link.to == device && !link.channels.empty() && has_passed(earlier, link.from);
           });
  }

  static void follow(std::size_t keying, const ir::Graph& graph, const Entering& in, ir::Table<NodeId, Rows>& rows) {
    ir::SourceKeys keys;
    std::map<NodeId, std::string> names;
    for (const auto& [id, entering] : in) {
      if (!entering.sender_keys.contains(keying)) continue;
      keys[id] = entering.sender_keys.at(keying);
      names[id] = "";
    }
    if (keys.empty()) return;
    const ir::Partitioning partitioning = ir::partition_by(with_sources_for(graph, names), keys);
    for (const NodeId id : graph.nodes.ids()) {
      const ir::ColumnSet& columns = partitioning.key_columns[id];
      if (!columns.empty()) rows[id].sender_keys[keying] = *columns.begin();
    }
  }

  const Plan& plan_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Rows> sent_;
  std::uint32_t sources_ = 0;
};

}  // namespace

std::string role_of(const ir::Op& op) {
  if (!std::holds_alternative<ir::Combine>(op)) return std::string(ir::kind_name(op));
  return is_partial_step(op) ? "partial step" : "merge step";
}

const ir::Receive* as_port(const ir::Node& node) {
  const auto* receive = std::get_if<ir::Receive>(&node.op);
  return receive != nullptr && receive->link == kPortLink ? receive : nullptr;
}

ir::Table<NodeId, Rows> rows_of(const ir::Graph& graph, const Entering& entering) {
  const ir::Table<NodeId, ir::Shape> shapes = ir::shapes_of(graph);
  ir::Table<NodeId, Causes> causes(graph.nodes.size());
  ir::Table<NodeId, Rows> rows;
  for (const NodeId id : graph.nodes.ids()) {
    const bool enters = entering.contains(id);
    causes[id] = enters ? entering.at(id).causes : causes_of(graph[id], shapes[id], causes);
    rows.add({causes[id], enters ? entering.at(id).partial : is_partial_step(graph[id].op)});
  }
  return rows;
}

ir::Graph open_ports(const Plan& plan, std::uint32_t device, std::vector<Port>& ports) {
  Tracer tracer(plan);
  for (std::uint32_t earlier = 0; earlier < device; ++earlier) tracer.pass(earlier);
  ir::Graph graph = plan.devices[device].graph;
  for (const auto& [id, rows] : tracer.entering(device)) {
    ir::Op& op = graph.nodes[id].op;
    ir::Receive port{kPortLink, static_cast<PortId>(ports.size())};
    if (const auto* receive = std::get_if<ir::Receive>(&op)) {
      port.shape = receive->shape;
      port.gathering = receive->gathering;
    }
    ports.push_back({rows, std::exchange(op, port)});
  }
  return graph;
}

ir::Graph with_sources_for(ir::Graph graph, const std::map<NodeId, std::string>& names) {
  for (const auto& [id, name] : names) graph.nodes[id].op = ir::Source{name};
  return graph;
}

}  // namespace eplc::placement
