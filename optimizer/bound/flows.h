#pragma once

#include <optional>
#include <vector>

#include "ir/workload.h"
#include "optimizer/bound/limit.h"
#include "optimizer/bound/values.h"

namespace eplc::optimizer::bounds {

/// The most that an edge can carry. Inside a context, it is that of one partition.
struct Flow {
  Count inserts;
  Count removes;
  /// With the ticks.
  Count deliveries;
  Count ticks;
  /// Rows that have been inserted and not removed.
  Limit live;

  Count rows() const { return inserts + removes; }
};

/// The most that an operator delivers, and holds in the sense of `ir::Capacity`.
struct WorstCase {
  Flow out;
  Limit rows;
  Limit keys;
  Limit delivery;
};

/// Works the worst cases out from the sources onwards. What depends on itself has no bound.
class Flows {
 public:
  Flows(const ir::Graph& graph, const ir::Declarations& declarations);

  const WorstCase& of(ir::NodeId id);
  /// What `reader` gets from `input`: that of every partition, if the rows leave a context.
  Flow between(ir::NodeId input, ir::NodeId reader);
  /// From all its inputs.
  Flow into(ir::NodeId reader);
  Limit partitions(ir::ContextId context);

  /// A window's rows, or 1 if they have no bound, which is reported where the window is.
  double room_for(ir::NodeId window);
  /// Whether another operator reads its state.
  bool is_searched(ir::NodeId id) const { return searched_.contains(id); }
  ir::Shape shape(ir::NodeId id) const { return shapes_[id]; }
  Values& values() { return values_; }
  ir::StatementLimits declared(ir::StatementId statement) const;

 private:
  struct Rules;

  Flow leaving(Flow flow, ir::ContextId context);
  /// How long a partition stays open.
  Limit lifetime_ms(ir::ContextId context) const;

  const ir::Graph& graph_;
  const ir::Declarations& declarations_;
  ir::Table<ir::NodeId, ir::Shape> shapes_;
  ir::Table<ir::NodeId, std::optional<WorstCase>> cases_;
  ir::Table<ir::ContextId, std::optional<Limit>> partitions_;
  std::set<ir::NodeId> searched_;
  Values values_;
};

/// `limit` if it is known, and otherwise what was declared in its place.
Limit or_declared(const Limit& limit, std::optional<std::uint32_t> declared);

}  // namespace eplc::optimizer::bounds
