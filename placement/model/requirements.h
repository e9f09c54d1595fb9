#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ir/diagnostics.h"
#include "ir/graph.h"
#include "placement/system/system.h"

namespace eplc::placement {

struct Problem;

struct Pin {
  DeviceId device = 0;
  /// Its key under `pins`; nothing if a lock file asks for it.
  std::optional<std::string> key;
};

/// A private field, and the operators whose output says something about it.
struct Confinement {
  std::string field;
  DeviceId stays_on = 0;
  ir::Table<ir::NodeId, bool> reveals;
};

/// The `pins` and `private` of a system file, found in a graph.
struct Requirements {
  std::multimap<ir::NodeId, Pin> pins;
  std::vector<Confinement> secrets;
  /// Nodes that take only what is pinned or locked to them.
  std::set<std::string> closed;
};

Requirements requirements_of(const Problem& problem, ir::Diagnostics& diagnostics);

/// The operators that the user means by a statement (`steps`, `steps.epl:3`), a line, a kind (`match`), or a statement
/// or line and a kind (`steps:aggregate`). Sources and outputs, which cannot move, count only if their kind is given.
std::vector<ir::NodeId> find_operators(const ir::Graph& graph, const ir::Sources& sources, std::string_view name);

/// What `find_operators` understands, for suggestions.
std::vector<std::string> operator_names(const ir::Graph& graph, const ir::Sources& sources);

/// Reports the pins and costs that match nothing. A rewrite may remove an operator, so `graph` is the one that the user
/// wrote.
void check_pins(const System& system, const ir::Graph& graph, const ir::Sources& sources, ir::Diagnostics& diagnostics);

}  // namespace eplc::placement
