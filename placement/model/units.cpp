#include "placement/model/units.h"

#include <algorithm>
#include <map>

#include "ir/walk.h"

namespace eplc::placement {
namespace {

using ir::NodeId;
using Arcs = ir::Table<NodeId, std::vector<NodeId>>;

struct Bond {
  NodeId a;
  NodeId b;
  std::string_view why;
  /// The two can see each other's state.
  bool shares = true;
};

/// A context keeps no state for a sink, which may be elsewhere unless it shows the context's properties.
bool is_inside_context(const ir::Graph& graph, const ir::Node& node) {
  const auto* sink = std::get_if<ir::Sink>(&node.op);
  if (!node.context || sink == nullptr) return node.context.has_value();
  const ir::Schema& received = graph[node.inputs.front()].output;
  return std::ranges::any_of(sink->fields, [&](const ir::Field& field) {
    return std::ranges::find(received, field.column) == received.end();
  });
}

ir::ContextId outermost(const ir::Graph& graph, ir::ContextId context) {
  while (const auto parent = graph.contexts[context].parent) context = *parent;
  return context;
}

bool has_hidden_state(const ir::HostFunction* function) {
  return (function->role == ir::HostFunction::Role::scalar || function->op) && !function->pure;
}

void bond_shared_state(const ir::Graph& graph, const ir::Table<NodeId, ir::Effects>& effects,
                       std::vector<Bond>& bonds) {
  std::map<std::pair<std::string_view, std::size_t>, NodeId> first_users;
  for (const NodeId id : graph.nodes.ids()) {
    const auto use = [&](std::string_view why, std::size_t which) {
      bonds.push_back({first_users.try_emplace({why, which}, id).first->second, id, why});
    };
    const auto use_context = [&](ir::ContextId context) {
      use("they are in one context", ir::index(outermost(graph, context)));
    };
    const ir::Node& node = graph[id];
    for (const NodeId read : effects[id].nodes) bonds.push_back({read, id, "they share a window or a table"});
    const bool gathers = ir::gathers_changes(graph, id);
    for (NodeId from = id; gathers && !std::holds_alternative<ir::Window>(graph[from].op);) {
      from = graph[from].inputs.front();
      bonds.push_back({from, id, "a window's changes are gathered", false});
    }
    for (const ir::VariableId variable : effects[id].variables) use("they share a variable", ir::index(variable));
    if (is_inside_context(graph, node)) use_context(*node.context);
    if (const auto* open = std::get_if<ir::Open>(&node.op)) use_context(open->context);
    if (std::ranges::any_of(host_functions_of(graph, node.op), has_hidden_state)) {
      use("they call host functions that are not pure", 0);
    }
  }
}

/// A receiver fires its timers before it handles the rows of that instant. That is right for rows that have passed a
/// `Stream`, which wait for all timers, and wrong for those that a timer hands straight to a later one.
void bond_timers(const ir::Graph& graph, std::vector<Bond>& bonds) {
  const std::vector<NodeId> ids = graph.nodes.ids();
  const auto is_stream = [&](NodeId id) { return std::holds_alternative<ir::Stream>(graph[id].op); };
  ir::Table<NodeId, bool> after_timer(ids.size());
  for (const NodeId id : ids) {
    const bool fed = std::ranges::any_of(graph[id].inputs, [&](NodeId input) -> bool { return after_timer[input]; });
    // The clock of an output that reads a table starts with the table.
    after_timer[id] = !is_stream(id) && !is_partial_step(graph[id].op) &&
                      (fed || ir::is_table(graph[id]) || acts_alone(graph[id].op));
  }
  ir::Table<NodeId, bool> before_timer(ids.size());
  for (auto id = ids.rbegin(); id != ids.rend(); ++id) {
    if (is_stream(*id) || !(before_timer[*id] || ir::has_timers(graph[*id].op))) continue;
    for (const NodeId input : graph[*id].inputs) {
      before_timer[input] = true;
      if (after_timer[input]) bonds.push_back({input, *id, "their timers must fire in order", false});
    }
  }
}

void bond_open_batches(const ir::Graph& graph, std::vector<Bond>& bonds) {
  ir::Table<NodeId, bool> open(graph.nodes.size());
  for (const NodeId id : graph.nodes.ids()) {
    const ir::Node& node = graph[id];
    const auto* window = std::get_if<ir::Window>(&node.op);
    open[id] = window != nullptr && window->pass_through;
    if (node.inputs.empty() || !open[node.inputs.front()]) continue;
    bonds.push_back({node.inputs.front(), id, "the batch is aggregated as it arrives", false});
    open[id] = !std::holds_alternative<ir::Aggregate>(node.op);
  }
}

/// An operator reads a window where its rows are collected.
void bond_window_operators(const ir::Graph& graph, std::vector<Bond>& bonds) {
  for (const NodeId id : graph.nodes.ids()) {
    const auto* apply = std::get_if<ir::Apply>(&graph[id].op);
    if (apply == nullptr || ir::function_of(graph, *apply).op.value().windows.empty()) continue;
    for (NodeId at = id; graph[at].inputs.size() == 1 && !ir::is_one_of<ir::Aggregate, ir::Stream>(graph[at].op);) {
      at = graph[at].inputs.front();
      bonds.push_back({at, id, "the operator reads the window", false});
    }
  }
}

/// A virtual stream never crosses a link: what makes it stays with its reader, up to where other rows come in.
void bond_virtual_streams(const ir::Graph& graph, std::vector<Bond>& bonds) {
  constexpr std::string_view kWhy = "a virtual stream is made where it is read";
  ir::Table<NodeId, bool> is_virtual(graph.nodes.size());
  for (const NodeId id : graph.nodes.ids()) {
    const ir::Node& node = graph[id];
    const auto* stream = std::get_if<ir::Stream>(&node.op);
    is_virtual[id] = stream != nullptr && stream->is_virtual;
    for (std::vector<NodeId> makers(is_virtual[id] ? 1 : 0, id); !makers.empty();) {
      const NodeId maker = makers.back();
      makers.pop_back();
      bonds.push_back({maker, id, kWhy, false});
      makers.insert(makers.end(), graph[maker].inputs.begin(), graph[maker].inputs.end());
    }
    const auto carries_it = [&](NodeId input) { return is_virtual[input] && graph[input].statement == node.statement; };
    for (const NodeId input : node.inputs) {
      if (carries_it(input)) bonds.push_back({input, id, kWhy, false});
    }
    if (stream == nullptr && !node.inputs.empty()) is_virtual[id] = std::ranges::all_of(node.inputs, carries_it);
  }
}

/// Appends the nodes that `root` leads to and that are not `seen`, each after all that it leads to.
void finish_order(const Arcs& arcs, NodeId root, ir::Table<NodeId, bool>& seen, std::vector<NodeId>& order) {
  if (seen[root]) return;
  seen[root] = true;
  std::vector<std::pair<NodeId, std::size_t>> path{{root, 0}};
  while (!path.empty()) {
    auto& [id, taken] = path.back();
    if (taken == arcs[id].size()) {
      order.push_back(id);
      path.pop_back();
    } else if (const NodeId next = arcs[id][taken++]; !seen[next]) {
      seen[next] = true;
      path.emplace_back(next, 0);
    }
  }
}

/// Kosaraju's strongly connected components, in topological order.
std::vector<Unit> components(const Arcs& forward) {
  const std::vector<NodeId> ids = forward.ids();
  Arcs backward(ids.size());
  std::vector<NodeId> finished;
  ir::Table<NodeId, bool> seen(ids.size());
  for (auto id = ids.rbegin(); id != ids.rend(); ++id) {
    for (const NodeId next : forward[*id]) backward[next].push_back(*id);
    finish_order(forward, *id, seen, finished);
  }
  std::vector<Unit> units;
  ir::Table<NodeId, bool> placed(ids.size());
  for (auto id = finished.rbegin(); id != finished.rend(); ++id) {
    if (placed[*id]) continue;
    finish_order(backward, *id, placed, units.emplace_back().nodes);
    std::ranges::sort(units.back().nodes);
  }
  return units;
}

}  // namespace

bool is_partial_step(const ir::Op& op) {
  const auto* combine = std::get_if<ir::Combine>(&op);
  return combine != nullptr && combine->steps_after > 0;
}

bool acts_alone(const ir::Op& op) { return ir::has_timers(op) || std::holds_alternative<ir::Start>(op); }

std::vector<const ir::HostFunction*> host_functions_of(const ir::Graph& graph, const ir::Op& op) {
  std::vector<const ir::HostFunction*> functions;
  const auto add = [&](std::optional<ir::HostFunctionId> id) {
    if (id) functions.push_back(&graph.host_functions[*id]);
  };
  for (const ir::ExprId id : ir::subexpressions(graph, ir::exprs_of(op))) {
    if (const auto* call = std::get_if<ir::HostCall>(&graph[id].kind)) add(call->function);
    if (const auto* fold = std::get_if<ir::Fold>(&graph[id].kind)) add(fold->call.host);
  }
  if (const auto* aggregate = std::get_if<ir::Aggregate>(&op)) {
    for (const ir::Aggregate::Result& result : aggregate->results) add(result.call.host);
  }
  return functions;
}

std::vector<Unit> units_of(const ir::Graph& graph, const ir::Table<NodeId, ir::Effects>& effects,
                           const std::vector<std::pair<NodeId, NodeId>>& uncut) {
  std::vector<Bond> bonds;
  bonds.reserve(uncut.size());
  for (const auto& [from, to] : uncut) bonds.push_back({from, to, "a device keeps them together", false});
  bond_shared_state(graph, effects, bonds);
  bond_timers(graph, bonds);
  bond_open_batches(graph, bonds);
  bond_window_operators(graph, bonds);
  bond_virtual_streams(graph, bonds);

  // A bond is a cycle of two, so whatever lies on a path between bonded operators joins them.
  Arcs arcs = ir::consumers_of(graph);
  ir::Table<NodeId, std::vector<Bond>> bonds_at(graph.nodes.size());
  for (const Bond& bond : bonds) {
    arcs[bond.a].push_back(bond.b);
    arcs[bond.b].push_back(bond.a);
    bonds_at[bond.b].push_back(bond);
  }
  std::vector<Unit> units = components(arcs);
  for (Unit& unit : units) {
    for (const NodeId id : unit.nodes) {
      unit.merges |= ir::merges_inputs(graph[id]) || std::holds_alternative<ir::Join>(graph[id].op);
      for (const Bond& bond : bonds_at[id]) {
        if (bond.a != bond.b) unit.bonds.insert(bond.why);
        unit.merges |= bond.shares && bond.a != bond.b;
      }
    }
    if (unit.nodes.size() > 1 && unit.bonds.empty()) unit.bonds.insert("they insert into each other");
  }
  return units;
}

}  // namespace eplc::placement
