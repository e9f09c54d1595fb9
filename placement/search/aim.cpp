#include "placement/search/aim.h"

namespace eplc::placement {
namespace {

/// From 0 up to 1, and the same on every machine. The mixing is SplitMix64's.
double noise(std::uint64_t seed, std::uint64_t a, std::uint64_t b) {
  std::uint64_t bits = seed;
  for (const std::uint64_t word : {std::uint64_t{0}, a, b}) {
    bits += 0x9E3779B97F4A7C15 + word;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    bits ^= bits >> 31;
  }
  return static_cast<double>(bits >> 11) * 0x1p-53;
}

double rank_of(const Problem& problem, const Stop& stop, Goal goal) {
  const auto operators = static_cast<double>(problem.units[stop.unit].nodes.size());
  switch (goal.kind) {
    case Goal::Kind::cheapest:
      return 0;
    case Goal::Kind::first:
      return operators * stop.device;
    case Goal::Kind::last:
      return operators * (problem.system.size() - stop.device);
    case Goal::Kind::random:
      return noise(goal.seed, stop.unit, stop.device);
  }
  throw ir::Bug("no such goal");
}

}  // namespace

Aim Aim::least(const Measures& measures, std::size_t measure) {
  Aim aim{std::vector<double>(measures.size()), std::vector<bool>(measures.size())};
  aim.weights[measure] = 1;
  return aim;
}

double Aim::weigh(const std::vector<double>& measures) const {
  double sum = 0;
  for (std::size_t i = 0; i < measures.size(); ++i) sum += weights[i] > 0 ? weights[i] * measures[i] : 0;
  return sum;
}

bool Aim::is_within_limits(const std::vector<double>& measures) const {
  for (std::size_t i = Measures::kFirstLimit; i < measures.size(); ++i) {
    if (measures[i] > kFull && !waived[i]) return false;
  }
  return true;
}

double Aim::surcharge(const Scheme& scheme, ItemId item) const {
  const Space& space = scheme.space;
  const double offence = space.offence[item] > 0 ? offence_weight * space.offence[item] : 0;
  if (item >= space.stops.size()) return offence;
  const Stop& stop = space.stops[item];
  if (scheme.slows(stop) || (admits_stop && !admits_stop(stop))) return kInfinite;
  return offence + (rank_weight * rank_of(space.problem, stop, goal));
}

Candidate judge(const Scheme& scheme, Placement placement, const Aim& aim, const Measures& measures,
                const Tariff* tariff) {
  const std::vector<ItemId> items = scheme.space.items_of(placement);
  const Amounts load = tariff != nullptr ? tariff->load_of(items) : load_of(scheme, items, ir::Outlook::mean);
  Candidate candidate{&scheme, std::move(placement), measures.of(scheme, price(scheme, load))};
  if (!aim.is_within_limits(candidate.measures) || scheme.space.broken_rule(items) != nullptr) return candidate;
  candidate.value = aim.weigh(candidate.measures);
  for (const ItemId item : items) candidate.value += aim.surcharge(scheme, item);
  return candidate;
}

}  // namespace eplc::placement
