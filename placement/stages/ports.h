#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "placement/model/cuts.h"
#include "placement/plan.h"

namespace eplc::placement {

/// While a graph is being cut into stages, each edge between them is a port: a `Send` and any number of `Receive`s
/// whose link is this, and whose channel is the port's number.
inline constexpr std::uint32_t kPortLink = UINT32_MAX;
using PortId = std::uint32_t;

/// What is known of the rows of an edge.
struct Rows {
  Causes causes;
  /// They are of a split aggregate, whose next step takes them in any order.
  bool partial = false;
  /// By a number for each kind of device key or area: a column whose rows of one value all come from one sender.
  std::map<std::size_t, ir::ColumnId> sender_keys;
};

struct Port {
  Rows rows;
  /// The `Source` or `Receive` that it stands for, if its rows come from outside the job.
  std::optional<ir::Op> origin;
};

/// As reports name it: its kind, or which step of a split aggregate it is.
std::string role_of(const ir::Op& op);

/// Null for any other node.
const ir::Receive* as_port(const ir::Node& node);

/// For each node, what its output carries. `entering` says so of each `Source` and `Receive`.
ir::Table<ir::NodeId, Rows> rows_of(const ir::Graph& graph, const std::map<ir::NodeId, Rows>& entering);

/// A device's graph with a port in place of each `Source` and `Receive`. Adds those to `ports`.
ir::Graph open_ports(const Plan& plan, std::uint32_t device, std::vector<Port>& ports);

/// The graph as the analyses of fleets need it: these `Receive`s become sources.
ir::Graph with_sources_for(ir::Graph graph, const std::map<ir::NodeId, std::string>& names);

}  // namespace eplc::placement
