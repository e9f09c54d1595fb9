#pragma once

#include <cstddef>
#include <set>
#include <string_view>
#include <vector>

#include "ir/analysis.h"
#include "ir/graph.h"

namespace eplc::placement {

/// Operators that no link may separate.
struct Unit {
  std::vector<ir::NodeId> nodes;
  /// Why they stay together.
  std::set<std::string_view> bonds;
  /// Rows get to it, or to its state, by more than one way, so their order can change its results.
  bool merges = false;
};

/// Every node is in one unit, and a unit comes after those that feed it. `uncut` are edges that stay within one.
std::vector<Unit> units_of(const ir::Graph& graph, const ir::Table<ir::NodeId, ir::Effects>& effects,
                           const std::vector<std::pair<ir::NodeId, ir::NodeId>>& uncut = {});

/// A step of a split aggregate, but not the last. Its timer is due before that of any step after it.
bool is_partial_step(const ir::Op& op);

/// Whether it can deliver when no row has arrived.
bool acts_alone(const ir::Op& op);

/// The host functions that an operator calls.
std::vector<const ir::HostFunction*> host_functions_of(const ir::Graph& graph, const ir::Op& op);

}  // namespace eplc::placement
