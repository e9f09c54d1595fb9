#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "placement/model/space.h"
#include "placement/search/budget.h"

namespace eplc::placement {

/// All placements that keep a space's rules, as the paths through a layered graph. Each layer places one unit. A state
/// holds only what later layers must know, such as where their neighbours are and which tolls are paid, so placements
/// that differ in nothing else meet in it. State 0 is the start and the last is the end.
struct Lattice {
  /// A unit's device, and the items that this settles.
  struct Move {
    DeviceId device = 0;
    std::vector<ItemId> items;
  };
  struct Arc {
    std::uint32_t to = 0;
    std::uint32_t move = 0;
  };

  std::vector<UnitId> layers;
  std::vector<Move> moves;
  std::vector<Arc> arcs;
  /// For each state, the first of its arcs; and then their number.
  std::vector<std::uint32_t> first_arc;

  std::size_t states() const { return first_arc.size() - 1; }
  std::span<const Arc> leaving(std::uint32_t state) const {
    return {arcs.data() + first_arc[state], arcs.data() + first_arc[state + 1]};
  }
  std::vector<double> costs_of_moves(const std::vector<double>& costs_of_items) const;
  /// For each state, the cost of the cheapest way to the end.
  std::vector<double> least_to_go(const std::vector<double>& costs_of_moves) const;
};

/// Nothing if it would have more arcs than that.
std::optional<Lattice> lattice_of(const Space& space, std::size_t most_arcs);

}  // namespace eplc::placement
