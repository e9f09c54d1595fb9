#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "ir/workload.h"
#include "placement/load/drops.h"

namespace eplc::placement {

using Estimated = ir::Table<ir::NodeId, ir::Estimate>;

/// What rows are in proportion to: the passing of time, the events of a source, or the rows that a drop keeps.
struct Cause {
  enum class Kind : std::uint8_t { clock, source, drop };
  Kind kind = Kind::clock;
  /// The source's `NodeId`, or the drop's number.
  std::uint32_t which = 0;

  auto operator<=>(const Cause&) const = default;
};

/// They add up to 1.
using Shares = std::map<Cause, double>;

/// Makes load linear: it lays the rows of each operator to their causes.
class Causes {
 public:
  /// Rows are laid to the last drop that they have passed, or `through_drops` to their sources.
  Causes(const ir::Graph& graph, const Estimated& estimates, bool through_drops = false);

  /// Of the rows that an operator takes, and so of its work; and of those that it delivers.
  const Shares& taken(ir::NodeId id) const { return taken_[id]; }
  const Shares& delivered(ir::NodeId id) const { return delivered_[id]; }

 private:
  ir::Table<ir::NodeId, Shares> taken_;
  ir::Table<ir::NodeId, Shares> delivered_;
};

/// The estimates when each drop passes that share of what would come to it if nothing were shed.
ir::Estimates thinned(ir::Estimates estimates, const ir::Graph& graph, const std::vector<double>& keeps);

}  // namespace eplc::placement
