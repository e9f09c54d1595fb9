#include "placement/fragments.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "ir/hash.h"
#include "ir/verifier.h"
#include "ir/walk.h"
#include "placement/fleet/links.h"
#include "placement/model/memory.h"

namespace eplc::placement {
namespace {

using ir::NodeId;

/// One device's nodes, gathered in a copy of the whole graph.
class FragmentBuilder {
 public:
  explicit FragmentBuilder(const ir::Graph& whole) : graph_(whole) {}

  void keep(NodeId id) { entries_.push_back({id, Side::at, id}); }

  /// It stands where its producer stood.
  NodeId add_receive(NodeId producer, const ir::Receive& receive) {
    const ir::Node& from = graph_[producer];
    const NodeId id = graph_.nodes.add({receive, {}, from.output, from.where, from.statement});
    entries_.push_back({producer, Side::at, id});
    return received_[producer] = id;
  }

  /// It runs when its first reader would have. That may be a stream which stands before the producer.
  NodeId add_send(NodeId producer, NodeId reader, const ir::Send& send) {
    const NodeId beside = std::max(producer, reader);
    const auto context = received_.contains(producer) ? std::nullopt : ir::output_context(graph_, producer);
    const ir::Node& from = graph_[producer];
    const NodeId id = graph_.nodes.add({send, {producer}, from.output, from.where, graph_[beside].statement, context});
    entries_.push_back({beside, beside == producer ? Side::after : Side::before, id});
    return id;
  }

  void fix_capacities(const ir::Bounds& bounds, const ir::TextCapacity& text) {
    for (const NodeId id : bounds.rooms.ids()) graph_.nodes[id].capacity = bounds.rooms[id].capacity;
    for (const ir::ContextId id : graph_.contexts.ids()) graph_.contexts[id].capacity = bounds.partitions[id];
    for (const auto& [producer, id] : received_)
      graph_.nodes[id].capacity.delivery = bounds.rooms[producer].step.value().rows;
    graph_.fixed = text;
  }

  ir::Graph finish() {
    std::ranges::sort(entries_, {}, [](const Entry& entry) { return std::tuple(entry.beside, entry.side, entry.id); });
    std::vector<NodeId> order;
    for (const Entry& entry : entries_) {
      order.push_back(entry.id);
      rewire(graph_.nodes[entry.id]);
    }
    return ir::with_nodes(graph_, order);
  }

  /// After `finish`, the id that a node has in its result.
  NodeId renumbered(NodeId id) const {
    return static_cast<NodeId>(std::ranges::find(entries_, id, &Entry::id) - entries_.begin());
  }

 private:
  enum class Side : std::uint8_t { before, at, after };
  struct Entry {
    NodeId beside;
    Side side;
    NodeId id;
  };

  void rewire(ir::Node& node) const {
    for (NodeId& input : node.inputs) {
      const auto receive = received_.find(input);
      if (receive == received_.end()) continue;
      input = receive->second;
      if (std::holds_alternative<ir::Sink>(node.op)) node.context.reset();
    }
  }

  ir::Graph graph_;
  std::vector<Entry> entries_;
  std::map<NodeId, NodeId> received_;
};

class Cutter {
 public:
  Cutter(const Problem& problem, const Layout& layout)
      : problem_(problem),
        system_(problem.system),
        layout_(layout),
        consumers_(ir::consumers_of(problem.graph)),
        ordered_(ir::order_matters(problem.graph)),
        builders_(system_.size(), FragmentBuilder(problem.graph)) {}

  Plan run() {
    for (const NodeId id : problem_.graph.nodes.ids()) builders_[device_of(id)].keep(id);
    add_links();
    for (const Crossing& crossing : layout_.crossings) add_channel(crossing);
    add_devices();
    for (LinkId id = 0; id < plan_.links.size(); ++id) {
      Link& link = plan_.links[id];
      link.coding = coding_of(problem_.graph, problem_.deployment.declarations, system_.links[id].transport,
                              layout_.links[id].setting.codec, plan_.devices[link.from].graph, id);
      for (Channel& channel : link.channels) {
        channel.send = builders_[link.from].renumbered(channel.send);
        channel.receive = builders_[link.to].renumbered(channel.receive);
      }
    }
    return std::move(plan_);
  }

 private:
  DeviceId device_of(NodeId id) const { return layout_.placement[problem_.unit_of[id]]; }

  void add_links() {
    for (LinkId id = 0; id < system_.links.size(); ++id) {
      const SystemLink& link = system_.links[id];
      plan_.links.push_back({link.from, link.to, link.type, link.transport.payload_bytes,
                             layout_.links[id].setting.batch_ms, layout_.links[id].progress});
    }
  }

  void add_channel(const Crossing& crossing) {
    const Wire& wire = problem_.wires[crossing.wire];
    std::vector<NodeId> readers = consumers_[wire.producer];
    std::erase_if(readers,
                  [&](NodeId reader) { return std::ranges::count(crossing.readers, problem_.unit_of[reader]) == 0; });
    const bool ordered = std::ranges::any_of(readers, [&](NodeId reader) -> bool { return ordered_[reader]; });
    const std::uint32_t number = crossing.link;
    Link& link = plan_.links[number];
    const auto channel = static_cast<std::uint32_t>(link.channels.size());
    const ir::Shape shape = problem_.shapes[wire.producer];
    link.channels.push_back(
        {builders_[link.from].add_send(wire.producer, readers.front(), {number, channel, shape, ordered}),
         builders_[link.to].add_receive(wire.producer, {number, channel, shape}), shape, crossing.urgent});
  }

  void add_devices() {
    const std::vector<ir::TextCapacity> text = text_of(problem_, layout_);
    for (DeviceId id = 0; id < system_.size(); ++id) {
      const SystemNode& node = system_[id];
      if (is_microcontroller(node.profile) && !node.forward_only)
        builders_[id].fix_capacities(problem_.bounds, text[id]);
      plan_.devices.push_back({node.name, symbol_of(node.name), node.profile, builders_[id].finish(), node.ram_bytes,
                               layout_.memory[id].ram_bytes});
    }
  }

  const Problem& problem_;
  const System& system_;
  const Layout& layout_;
  ir::Consumers consumers_;
  ir::Table<NodeId, bool> ordered_;
  std::vector<FragmentBuilder> builders_;
  Plan plan_;
};

/// The program, where each operator is, and what each link carries.
std::string agreement(const Plan& plan) {
  std::string text;
  for (const Device& device : plan.devices) {
    text += device.name + ":";
    for (const ir::Node& node : device.graph.nodes) {
      text += fmt::format("{} {:x};", ir::kind_name(node.op), device.graph.statements[node.statement].fingerprint);
    }
  }
  for (const Link& link : plan.links) {
    text += fmt::format("{}>{} {} {} {}:", link.from, link.to, link.payload_bytes, link.batch_ms, link.progress);
    text += to_string(link.coding);
    const ir::Graph& graph = plan.devices[link.from].graph;
    for (const auto& [send, receive, shape, urgent, other] : link.channels) {
      text += fmt::format("{} {} {}(", shape.single, shape.removes, shape.ticks);
      for (const ir::ColumnId column : graph[send].output) {
        text += fmt::format("{} {},", graph[column].name, ir::to_string(graph[column].type));
      }
    }
  }
  return text;
}

}  // namespace

Plan cut_into_fragments(const Problem& problem, const Layout& layout) {
  Plan plan = Cutter(problem, layout).run();
  finish_links(plan, problem.deployment);
  plan.id = ir::stable_hash(agreement(plan));
  return plan;
}

}  // namespace eplc::placement
