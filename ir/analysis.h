#pragma once

#include <optional>
#include <set>
#include <vector>

#include "ir/graph.h"

namespace eplc::ir {

using Consumers = Table<NodeId, std::vector<NodeId>>;

/// For each node, the nodes that take its output, in order and each once.
Consumers consumers_of(const Graph& graph);

/// For each node, what its output carries. Removed rows that no consumer needs are not produced.
Table<NodeId, Shape> shapes_of(const Graph& graph);

/// What evaluating expressions involves, beyond reading columns.
struct Effects {
  bool can_fail = false;
  bool uses_scratch = false;
  bool transcendental = false;
  bool reads_clock = false;
  /// It calls a host function that is not pure.
  bool impure = false;
  Needs needs;
  /// The windows and aggregates of other nodes that it reads, or changes.
  std::set<NodeId> nodes;
  std::set<VariableId> variables;

  /// Whether the same row always gives the same value.
  bool deterministic() const { return !reads_clock && !impure && nodes.empty() && variables.empty(); }
};

Effects effects_of(const Graph& graph, const std::vector<ExprId>& roots);
/// Of an operator's expressions and aggregates, with the windows and variables that it names itself.
Effects effects_of(const Graph& graph, const Op& op);

/// Whether any event comes from outside.
bool has_sources(const Graph& graph);

const HostFunction& function_of(const Graph& graph, const Apply& apply);

/// Whether any expression is a `Turn`.
bool reads_turn(const Graph& graph);

/// Whether the passing of time alone can make it deliver or change.
bool has_timers(const Op& op);

/// Whether it has several inputs, and the order among their rows can change its results.
bool merges_inputs(const Node& node);

/// A window that only `Modify` fills.
bool is_table(const Node& node);

/// A lone `length` or `time` window without groups or peeks. Unless something searches its rows, they are kept in a
/// ring.
bool fits_ring(const Node& node);

/// For the time window of `[range R slide S]`, the `Pace` that slides it.
std::optional<NodeId> slide_of(const Graph& graph, NodeId window);

/// For each window, whether a `Modify` changes its rows.
Table<NodeId, bool> modified_windows(const Graph& graph);

/// For each node, whether the order of its work against other nodes' can change a result: it has several inputs,
/// shares state, is in a context, or leads to such a node.
Table<NodeId, bool> order_matters(const Graph& graph);

/// Whether it is the stream of a named window that several statements modify. What they do on one event is one
/// delivery.
bool gathers_changes(const Graph& graph, NodeId id);

/// For each node, whether it is a `Stream` that needs its queue. The others call their readers at once, which gives
/// each output the same rows.
Table<NodeId, bool> queued_streams(const Graph& graph);

/// The context of the rows that a node delivers: its own, but for a `Close` the one around it.
std::optional<ContextId> output_context(const Graph& graph, NodeId id);

}  // namespace eplc::ir
