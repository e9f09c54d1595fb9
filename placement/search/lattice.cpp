#include "placement/search/lattice.h"

#include <algorithm>
#include <unordered_map>

#include "placement/search/frontier.h"
#include "placement/search/min_cut.h"
#include "placement/search/visit_order.h"

namespace eplc::placement {
namespace {

/// A layer may be this many times as wide as its share of the arcs, and an arc take this many steps on average.
constexpr std::size_t kWidestShare = 50;
constexpr std::size_t kStepsPerArc = 60;

class Weaver {
 public:
  explicit Weaver(const Space& space)
      : space_(space), lattice_{.layers = visit_order(space.problem)}, frontier_(space, lattice_.layers) {}

  std::optional<Lattice> run(std::size_t most_arcs) {
    const std::size_t widest =
        kWidestShare * most_arcs / std::max<std::size_t>(lattice_.layers.size(), 10 * kWidestShare);
    std::vector<Frontier::State> states{frontier_.start()};
    std::size_t steps = 0;
    for (std::size_t layer = 0; layer < lattice_.layers.size(); ++layer) {
      const std::size_t arcs = states.size() * space_.devices_of(lattice_.layers[layer]).size();
      steps += arcs * frontier_.effort(layer);
      if (arcs > widest || lattice_.arcs.size() > most_arcs || steps > most_arcs * kStepsPerArc) return std::nullopt;
      states = add_layer(layer, states);
    }
    // All facts are forgotten by the end, so one state is left at most.
    lattice_.first_arc.resize(lattice_.first_arc.size() + 2, lattice_.arcs.size());
    return std::move(lattice_);
  }

 private:
  std::vector<Frontier::State> add_layer(std::size_t layer, const std::vector<Frontier::State>& states) {
    const UnitId unit = lattice_.layers[layer];
    const std::size_t first_move = lattice_.moves.size();
    const std::size_t first_state = lattice_.first_arc.size() + states.size();
    std::vector<Frontier::State> next;
    std::unordered_map<Frontier::State, std::uint32_t> numbers;
    Frontier::State after;
    std::vector<ItemId> items;
    for (const Frontier::State& state : states) {
      lattice_.first_arc.push_back(lattice_.arcs.size());
      ItemId stop = space_.first_stop[unit];
      for (const DeviceId device : space_.devices_of(unit)) {
        after = state;
        items = {stop++};
        if (!frontier_.place(layer, device, after, items)) continue;
        const auto [number, is_new] = numbers.try_emplace(after, first_state + next.size());
        if (is_new) next.push_back(after);
        lattice_.arcs.push_back({number->second, move_of(device, items, first_move)});
      }
    }
    return next;
  }

  std::uint32_t move_of(DeviceId device, const std::vector<ItemId>& items, std::size_t first_move) {
    std::vector<Lattice::Move>& moves = lattice_.moves;
    const std::size_t move =
        std::ranges::find(moves.begin() + first_move, moves.end(), items, &Lattice::Move::items) - moves.begin();
    if (move == moves.size()) moves.push_back({device, items});
    return move;
  }

  const Space& space_;
  Lattice lattice_;
  Frontier frontier_;
};

}  // namespace

std::vector<double> Lattice::costs_of_moves(const std::vector<double>& costs_of_items) const {
  std::vector<double> costs(moves.size());
  for (std::size_t move = 0; move < moves.size(); ++move) {
    for (const ItemId item : moves[move].items) costs[move] += costs_of_items[item];
  }
  return costs;
}

std::vector<double> Lattice::least_to_go(const std::vector<double>& costs_of_moves) const {
  std::vector<double> to_go(states(), kInfinite);
  to_go.back() = 0;
  for (std::size_t state = states(); state-- > 0;) {
    for (const Arc& arc : leaving(state))
      to_go[state] = std::min(to_go[state], costs_of_moves[arc.move] + to_go[arc.to]);
  }
  return to_go;
}

std::optional<Lattice> lattice_of(const Space& space, std::size_t most_arcs) { return Weaver(space).run(most_arcs); }

}  // namespace eplc::placement
