#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/analysis.h"

namespace eplc::placement {

/// Adds nodes to a graph and takes some out. Nodes keep their ids until `finish`.
class Splicer {
 public:
  explicit Splicer(ir::Graph whole) : graph(std::move(whole)), order_(graph.nodes.ids()) {}

  ir::Graph graph;

  /// A node of the same statement and context, which runs just before or after `beside`.
  ir::NodeId add_before(ir::NodeId beside, ir::Op op, std::vector<ir::NodeId> inputs, ir::Schema output);
  ir::NodeId add_after(ir::NodeId beside, ir::Op op, std::vector<ir::NodeId> inputs, ir::Schema output);
  /// Puts an operator between the node and its first input. It passes the input's columns on, and `more`.
  ir::NodeId feed(ir::NodeId id, ir::Op op, const ir::Schema& more);
  /// Puts an operator between the node and all its readers.
  ir::NodeId follow(ir::NodeId id, ir::Op op, ir::Schema output);
  void remove(ir::NodeId id) { std::erase(order_, id); }
  std::vector<ir::NodeId> readers(ir::NodeId id) const;
  /// The one reader, and so on while that is a `Filter` or a `Project`. Empty if one of them has more or none.
  std::vector<ir::NodeId> chain_after(ir::NodeId id) const;

  ir::ColumnId column(std::string name, ir::Type type) { return graph.columns.add({std::move(name), type}); }
  ir::ExprId expr(ir::ExprKind kind, ir::Type type) { return graph.exprs.add({std::move(kind), type}); }
  ir::ExprId read(ir::ColumnId column) { return expr(ir::ColumnRef{column}, graph[column].type); }
  ir::ExprId number(std::int64_t value) { return expr(ir::Literal{value}, ir::kLong); }
  ir::ExprId call(ir::Function function, std::vector<ir::ExprId> arguments, ir::Type type) {
    return expr(ir::Call{function, std::move(arguments)}, type);
  }
  ir::ExprId as(ir::Type type, ir::ExprId value) {
    return graph[value].type == type ? value : call(ir::Function::cast, {value}, type);
  }
  /// A long that orders all events of a fleet.
  ir::ExprId stamp();
  /// The least that an event of that time can have.
  ir::ExprId first_stamp(ir::ExprId time);
  std::optional<std::int64_t> constant(std::optional<ir::ExprId> id) const;

  ir::Graph finish() const;

 private:
  ir::NodeId add(ir::NodeId beside, int offset, ir::Op op, std::vector<ir::NodeId> inputs, ir::Schema output);

  std::vector<ir::NodeId> order_;
};

}  // namespace eplc::placement
