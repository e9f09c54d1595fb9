#include "ir/statement_cuts.h"

#include <algorithm>
#include <map>

#include "ir/analysis.h"
#include "ir/partitioning.h"
#include "ir/walk.h"

namespace eplc::ir {
namespace {

bool is_source_node(const Graph& graph, NodeId id) { return std::holds_alternative<Source>(graph[id].op); }

/// Queued rows run after all statements have seen their cause, and the readers of a stream fire their timers first.
bool runs_in_node_order(const Graph& graph) {
  const Table<NodeId, bool> queued = queued_streams(graph);
  const Table<NodeId, bool> timed = driven_by_timers(graph);
  Table<NodeId, bool> after_stream;
  for (const NodeId id : graph.nodes.ids()) {
    const Node& node = graph[id];
    const bool is_after =
        std::holds_alternative<Stream>(node.op) ||
        std::ranges::any_of(node.inputs, [&](NodeId input) { return input < id && after_stream[input]; });
    after_stream.add(is_after);
    const bool has_own_timers = has_timers(node.op) || node.context;
    if (queued[id] || (is_after && has_own_timers && timed[id]) || effects_of(graph, node.op).impure) return false;
  }
  return true;
}

/// For each node, the last that must stay with it because rows, state, a variable or a context join them.
class Ties {
 public:
  explicit Ties(const Graph& graph) : graph_(graph), last_(graph.nodes.size()) {
    for (const NodeId id : graph.nodes.ids()) {
      if (!is_source_node(graph, id)) add(id);
    }
  }

  NodeId last(NodeId id) const { return last_[id]; }

 private:
  void add(NodeId id) {
    const Node& node = graph_[id];
    const Effects effects = effects_of(graph_, node.op);
    tie(id, statements_.try_emplace(node.statement, id).first->second);
    for (const NodeId input : node.inputs) {
      if (!is_source_node(graph_, input)) tie(id, input);
    }
    for (const NodeId other : effects.nodes) tie(id, other);
    for (const VariableId variable : effects.variables) tie(id, variables_.try_emplace(variable, id).first->second);
    const auto* open = std::get_if<Open>(&node.op);
    for (auto context = open != nullptr ? open->context : node.context; context;
         context = graph_.contexts[*context].parent)
      tie(id, contexts_.try_emplace(*context, id).first->second);
  }

  void tie(NodeId a, NodeId b) { last_[std::min(a, b)] = std::max({last_[std::min(a, b)], a, b}); }

  const Graph& graph_;
  Table<NodeId, NodeId> last_;
  /// The first node of each.
  std::map<StatementId, NodeId> statements_;
  std::map<VariableId, NodeId> variables_;
  std::map<ContextId, NodeId> contexts_;
};

}  // namespace

std::vector<Graph> cut_between_statements(const Graph& graph, std::size_t most) {
  if (!runs_in_node_order(graph)) return {};
  const std::vector<NodeId> ids = graph.nodes.ids();
  const auto is_source = [&](NodeId id) { return is_source_node(graph, id); };
  const std::size_t operators = ids.size() - std::ranges::count_if(ids, is_source);
  const Ties ties(graph);
  std::vector<std::vector<NodeId>> parts;
  std::size_t passed = 0;
  NodeId tied_until{};
  for (const NodeId id : ids) {
    if (is_source(id)) continue;
    // A part begins at the first free node past its fair place, or at the last statement if none has yet.
    const bool is_due = passed * most >= parts.size() * operators || (parts.size() == 1 && ties.last(id) == ids.back());
    if (parts.empty() || (id > tied_until && is_due && parts.size() < most)) parts.emplace_back();
    parts.back().push_back(id);
    tied_until = std::max(tied_until, ties.last(id));
    ++passed;
  }
  std::vector<Graph> graphs;
  for (std::size_t i = 0; parts.size() > 1 && i < parts.size(); ++i) {
    std::ranges::copy_if(ids, std::back_inserter(parts[i]), is_source);
    std::ranges::sort(parts[i]);
    graphs.push_back(with_nodes(graph, parts[i]));
  }
  return graphs;
}

}  // namespace eplc::ir
