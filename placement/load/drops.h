#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "ir/diagnostics.h"
#include "ir/graph.h"
#include "placement/system/system.h"

namespace eplc::placement {

/// Puts a `Shed` on the earliest edges whose rows only outputs with a quality curve need, and another on each branch
/// where such outputs part. A graph without curves stays as it is.
ir::Graph with_drops(ir::Graph graph, const System& system, ir::Diagnostics& diagnostics);

/// Numbers of drops.
using DropSet = std::set<std::uint32_t>;

/// The drops of a graph, and what they lead to.
struct Drops {
  struct Drop {
    ir::NodeId node{};
    /// The drop that all its rows have passed.
    std::optional<std::uint32_t> parent;
    std::vector<ir::NodeId> outputs;
  };

  Drops() = default;
  explicit Drops(const ir::Graph& graph);

  /// By number; a parent comes first.
  std::vector<Drop> all;
  /// For each node, the last drop on each way to its output.
  ir::Table<ir::NodeId, DropSet> nearest;
};

/// Whether it is a drop that takes all the rows of a source or a stream, and so stands for it.
bool is_gate(const ir::Graph& graph, ir::NodeId id);

}  // namespace eplc::placement
