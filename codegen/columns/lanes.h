#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "codegen/program.h"

// Which parts of a graph can take a batch a column at a time.
namespace eplc::codegen {

/// Operators in a row that only filter and compute, by expressions that cannot fail and see nothing but the row.
struct Passage {
  /// What feeds the first of them.
  ir::NodeId from;
  std::vector<ir::NodeId> nodes;

  ir::NodeId last() const { return nodes.empty() ? from : nodes.back(); }
  bool filters(const ir::Graph& graph) const;
};

/// An aggregate that depends on one source alone, and the way to it:
/// source, `before`, `window`, `pace`, `between`, `aggregate`.
struct Lane {
  enum class Kind : std::uint8_t {
    /// Rows neither leave nor cause results.
    pane,
    /// A sliding window whose results are due at ticks.
    hopping,
    /// A sliding window with a result for each row.
    arrivals,
    /// A length window with a result for each group that a row enters or leaves.
    changes,
  };
  Kind kind = Kind::pane;
  Passage before;
  std::optional<ir::NodeId> window;
  std::optional<ir::NodeId> pace;
  Passage between;
  ir::NodeId aggregate{};
  /// The columns of `before` that the aggregate depends on.
  ir::Schema held;

  bool is_silent() const { return kind == Kind::pane || kind == Kind::hopping; }
};

/// The timestamp, if its window is `ext_timed`.
std::optional<ir::ExprId> own_time_of(const ir::Graph& graph, const Lane& lane);

/// The way to an output whose results have one size.
struct Exit {
  Passage passage;
  ir::NodeId sink;
};

/// What happens to the batches of one source.
struct Route {
  std::vector<Lane> lanes;
  /// From the source, or from its only lane.
  std::optional<Exit> exit;
  /// The lane and the exit are all that the events do, so that they need not be pushed one by one as well.
  bool whole = false;
};

/// It has neither lanes nor an exit if batches are best taken event by event.
Route route_of(const Program& program, ir::NodeId source);

}  // namespace eplc::codegen
