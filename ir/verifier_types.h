#pragma once

#include <string_view>

#include "ir/graph.h"

// The verifier's rules for expressions. Each throws a `Bug` that says which is broken.
namespace eplc::ir {

void require(bool holds, std::string_view rule);

/// Checks one expression against the types of its operands.
void verify_type(const Graph& graph, ExprId id);

void verify_type(const Graph& graph, const AggregateCall& call, Type result);

/// The operator of a node that must exist and be of that kind.
template <class Kind>
const Kind& require_node(const Graph& graph, NodeId id) {
  require(index(id) < graph.nodes.size() && std::holds_alternative<Kind>(graph[id].op),
          "it refers to a node of the wrong kind");
  return std::get<Kind>(graph[id].op);
}

}  // namespace eplc::ir
