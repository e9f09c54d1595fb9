#include "placement/stages/severing.h"

#include <algorithm>

#include "placement/fleet/links.h"
#include "placement/fleet/splicer.h"

namespace eplc::placement {
namespace {

using ir::NodeId;

class Severer {
 public:
  Severer(const Peeled& peeled, const std::set<PortId>& owns, std::vector<Port>& ports)
      : graph_(peeled.graph),
        taken_(peeled.taken),
        owns_(owns),
        ports_(ports),
        consumers_(ir::consumers_of(graph_)),
        shapes_(ir::shapes_of(graph_)),
        ranked_(ranked_rows(graph_)),
        rows_(rows_of(graph_, entering())),
        stage_(graph_),
        rest_(graph_) {}

  Severed run() {
    for (const NodeId id : graph_.nodes.ids()) {
      const ir::Receive* port = as_port(graph_[id]);
      const bool is_own = taken_[id] || (port != nullptr && owns_.contains(port->channel));
      if (is_own && is_read(id, false)) add_port(id);
      if (!is_own && (port == nullptr || !is_read(id, true))) stage_.remove(id);
      if (is_own || (port != nullptr && !is_read(id, false))) rest_.remove(id);
    }
    return {stage_.finish(), rest_.finish()};
  }

 private:
  std::map<NodeId, Rows> entering() const {
    std::map<NodeId, Rows> all;
    for (const NodeId id : graph_.nodes.ids()) {
      if (const ir::Receive* port = as_port(graph_[id])) all[id] = ports_[port->channel].rows;
    }
    return all;
  }

  bool is_read(NodeId id, bool in_stage) const {
    return std::ranges::any_of(consumers_[id], [&](NodeId reader) { return taken_[reader] == in_stage; });
  }

  /// Ranks that have come with the rows just stay among their columns.
  void add_port(NodeId producer) {
    const auto number = static_cast<PortId>(ports_.size());
    ports_.push_back({rows_[producer]});
    ir::Send send{kPortLink, number, shapes_[producer]};
    ir::Receive receive{kPortLink, number, shapes_[producer]};
    ir::Schema columns = graph_[producer].output;
    if (const ir::Receive* relayed = as_port(graph_[producer])) {
      receive.gathering = relayed->gathering;
    } else if (ranked_[producer]) {
      send.rank = stage_.column("rank", ir::kLong);
      receive.gathering = {rest_.column("rank", ir::kLong), *ranked_[producer]};
      columns.push_back(*send.rank);
    }
    const NodeId sending = stage_.add_after(producer, send, {producer}, columns);
    stage_.graph.nodes[sending].context = ir::output_context(graph_, producer);
    const NodeId receiving = rest_.add_after(producer, receive, {}, columns);
    rest_.graph.nodes[receiving].context.reset();
    for (const NodeId reader : consumers_[producer]) {
      ir::Node& node = rest_.graph.nodes[reader];
      std::ranges::replace(node.inputs, producer, receiving);
      if (std::holds_alternative<ir::Sink>(node.op)) node.context.reset();
    }
  }

  const ir::Graph& graph_;
  const ir::Table<NodeId, bool>& taken_;
  const std::set<PortId>& owns_;
  std::vector<Port>& ports_;
  const ir::Consumers consumers_;
  const ir::Table<NodeId, ir::Shape> shapes_;
  const ir::Table<NodeId, std::optional<bool>> ranked_;
  const ir::Table<NodeId, Rows> rows_;
  Splicer stage_;
  Splicer rest_;
};

class Joiner {
 public:
  Joiner(Job& job, const std::vector<Port>& ports, std::uint32_t first_link)
      : job_(job), ports_(ports), first_link_(first_link) {
    for (const Stage& stage : job.stages) {
      const auto number = static_cast<std::uint32_t>(splicers_.size());
      splicers_.emplace_back(stage.graph);
      for (const NodeId id : stage.graph.nodes.ids()) {
        if (const auto* send = std::get_if<ir::Send>(&stage.graph[id].op)) senders_[send->channel] = {number, id};
      }
    }
  }

  void run(const std::vector<std::map<PortId, ir::ColumnId>>& keys) {
    for (std::uint32_t to = 0; to < job_.stages.size(); ++to) {
      restore_origins(splicers_[to].graph);
      for (std::uint32_t from = 0; from < to; ++from) add_exchange(from, to, keys[to]);
    }
    for (const auto& [port, sender] : senders_) splicers_[sender.stage].remove(sender.node);
    for (std::size_t stage = 0; stage < job_.stages.size(); ++stage)
      job_.stages[stage].graph = splicers_[stage].finish();
  }

 private:
  struct Sender {
    std::uint32_t stage = 0;
    NodeId node{};
  };

  /// An entry has only some of the senders, so it leaves the gathering of their rows to the single stage.
  void restore_origins(ir::Graph& graph) const {
    for (ir::Node& node : graph.nodes) {
      const ir::Receive* port = as_port(node);
      if (port == nullptr || !ports_[port->channel].origin) continue;
      node.op = ir::Op(*ports_[port->channel].origin);
      if (auto* receive = std::get_if<ir::Receive>(&node.op)) receive->gathering.reset();
    }
  }

  /// The single stage hears of the time and of silent devices from each first stage, even without rows.
  void add_exchange(std::uint32_t from, std::uint32_t to, const std::map<PortId, ir::ColumnId>& keys) {
    Exchange exchange{from, to, first_link_ + static_cast<std::uint32_t>(job_.exchanges.size())};
    for (ir::Node& node : splicers_[to].graph.nodes) {
      const ir::Receive* port = as_port(node);
      if (port == nullptr || senders_.at(port->channel).stage != from) continue;
      const PortId number = port->channel;
      add_channel(exchange, senders_.at(number).node, std::get<ir::Receive>(node.op));
      exchange.keys.push_back(keys.contains(number) ? std::optional(keys.at(number)) : std::nullopt);
    }
    const bool is_needed = job_.stages[to].role == Stage::Role::single && job_.stages[from].role != Stage::Role::keyed;
    if (is_needed || !exchange.keys.empty()) job_.exchanges.push_back(std::move(exchange));
  }

  void add_channel(const Exchange& exchange, NodeId port, ir::Receive& receive) {
    Splicer& sender = splicers_[exchange.from];
    const ir::Node pattern = sender.graph[port];
    ir::Send send = std::get<ir::Send>(pattern.op);
    send.link = receive.link = exchange.link;
    send.channel = receive.channel = static_cast<std::uint32_t>(exchange.keys.size());
    sender.add_before(port, send, pattern.inputs, pattern.output);
  }

  Job& job_;
  const std::vector<Port>& ports_;
  const std::uint32_t first_link_;
  std::vector<Splicer> splicers_;
  std::map<PortId, Sender> senders_;
};

}  // namespace

Severed sever(const Peeled& peeled, const std::set<PortId>& owns, std::vector<Port>& ports) {
  return Severer(peeled, owns, ports).run();
}

void join_stages(Job& job, const std::vector<Port>& ports, const std::vector<std::map<PortId, ir::ColumnId>>& keys,
                 std::uint32_t first_link) {
  Joiner(job, ports, first_link).run(keys);
}

}  // namespace eplc::placement
