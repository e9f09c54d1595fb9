#pragma once

#include <cstdint>

#include "codegen/program.h"

namespace eplc::codegen {

/// How a side of a join learns of its rows.
enum class Upkeep : std::uint8_t {
  /// Its changes wait until the join settles.
  gathered,
  /// Each event brings at most one row, rows leave in turn, and none that leaves is reported: so nothing waits.
  at_once,
  /// The same behind `#unique` on just the keys that the join looks up. The side then does the window's work.
  by_key,
};

Upkeep upkeep_of(const Program& program, ir::NodeId join, std::size_t port);

/// Whether a join keeps this window's rows for it.
bool is_kept_by_join(const Program& program, ir::NodeId window);

/// The conjuncts of an inner join's `on` and `where` clauses.
std::vector<ir::ExprId> conditions_of(const ir::Graph& graph, const ir::Join& join);

bool is_inner(const ir::Join& join);

}  // namespace eplc::codegen
