#pragma once

#include <map>
#include <set>
#include <vector>

#include "ir/analysis.h"
#include "ir/graph.h"

namespace eplc::optimizer {

/// Adds and removes nodes without renumbering any until `finish`.
class GraphEdit {
 public:
  explicit GraphEdit(ir::Graph& graph) : graph_(graph), original_(graph.nodes.ids()) {}

  /// Puts an operator on one input of `consumer`. It stands just before the consumer and in its statement, so every
  /// edge still serves its consumers in the same order.
  ir::NodeId insert_before(ir::NodeId consumer, std::size_t input, ir::Op op, ir::Schema output, ir::Span where);

  /// Adds a consumer of `producer` that is served before the others, and delivers nothing.
  ir::NodeId attach(ir::NodeId producer, ir::Op op, ir::Span where);

  void remove(ir::NodeId id) { removed_.insert(id); }

  ir::Graph finish() const;

 private:
  ir::Graph& graph_;
  std::vector<ir::NodeId> original_;
  std::map<ir::NodeId, std::vector<ir::NodeId>> before_;
  std::map<ir::NodeId, std::vector<ir::NodeId>> after_;
  std::set<ir::NodeId> removed_;
};

/// The operator of a node, if it is of that kind.
template <class Kind>
const Kind* as(const ir::Graph& graph, ir::NodeId id) {
  return std::get_if<Kind>(&graph[id].op);
}

bool has(const ir::Schema& schema, ir::ColumnId column);

/// The windows and aggregates whose state other nodes read or change in place.
std::set<ir::NodeId> shared_state(const ir::Graph& graph);

}  // namespace eplc::optimizer
