#pragma once

#include <set>
#include <vector>

#include "ir/graph.h"

namespace eplc::placement {

/// The node, and all whose rows lead to it.
inline std::set<ir::NodeId> ancestors_of(const ir::Graph& graph, ir::NodeId id) {
  std::set<ir::NodeId> found;
  for (std::vector<ir::NodeId> pending{id}; !pending.empty();) {
    const ir::NodeId at = pending.back();
    pending.pop_back();
    if (found.insert(at).second) pending.insert(pending.end(), graph[at].inputs.begin(), graph[at].inputs.end());
  }
  return found;
}

}  // namespace eplc::placement
