#include "placement/search/linear.h"

#include <bit>

namespace eplc::placement {
namespace {

std::uint64_t hash_of(const std::vector<double>& costs) {
  std::uint64_t hash = 0;
  for (const double cost : costs)
    hash = (std::rotl(hash, 29) ^ std::bit_cast<std::uint64_t>(cost) ^ 1) * 0x9E3779B97F4A7C15;
  return hash;
}

Minimum along(const Lattice& lattice, const Form& form) {
  const std::vector<double> moves = lattice.costs_of_moves(form.costs);
  const std::vector<double> to_go = lattice.least_to_go(moves);
  if (to_go.front() == kInfinite) return {};
  Minimum minimum{form.constant + to_go.front(), Placement(lattice.layers.size())};
  std::uint32_t state = 0;
  for (const UnitId unit : lattice.layers) {
    const auto total = [&](const Lattice::Arc& arc) { return moves[arc.move] + to_go[arc.to]; };
    const Lattice::Arc best = std::ranges::min(lattice.leaving(state), {}, total);
    minimum.placement[unit] = lattice.moves[best.move].device;
    state = best.to;
  }
  return minimum;
}

Minimum by_cut(const Encoding& encoding, const Form& form, Work& work) {
  MinCut cut;
  for (Literal literal = Encoding::kFirstVariable; literal < encoding.literals; ++literal) cut.add_variable();
  for (const auto& [when, then] : encoding.implications) cut.penalise(when, then, kInfinite);
  for (ItemId item = 0; item < encoding.items.size(); ++item) {
    cut.penalise(encoding.items[item].when, encoding.items[item].unless, form.costs[item]);
  }
  const double total = cut.solve();
  work += 4 * cut.steps();
  if (total == kInfinite) return {};
  return {form.constant + total, encoding.placement([&](Literal literal) { return cut.value(literal); })};
}

}  // namespace

double Form::at(const std::vector<ItemId>& items) const {
  double sum = constant;
  for (const ItemId item : items) sum += costs[item];
  return sum;
}

void Form::add(const Form& other, double times) {
  constant += times * other.constant;
  for (std::size_t item = 0; item < costs.size(); ++item) {
    costs[item] += other.costs[item] == kInfinite ? kInfinite : times * other.costs[item];
  }
}

LinearSolver::LinearSolver(const Space& space, std::size_t most_arcs)
    : space_(space), lattice_(lattice_of(space, most_arcs)) {}

const Encoding& LinearSolver::encoding() {
  if (!encoding_) encoding_.emplace(space_);
  return *encoding_;
}

Minimum LinearSolver::minimise(const Form& form, Work& work) {
  work += 10 * form.costs.size();
  if (!lattice_) return by_cut(encoding(), form, work);
  work += 3 * lattice_->arcs.size();
  return along(*lattice_, form);
}

double LinearSolver::least(const Form& form, Work& work) {
  work += 3 * form.costs.size();
  const auto [entry, is_new] = known_.try_emplace(hash_of(form.costs));
  if (is_new) entry->second = minimise({0, form.costs}, work).value;
  return form.constant + entry->second;
}

}  // namespace eplc::placement
