#include "placement/search/judge.h"

#include <algorithm>
#include <tuple>

#include "placement/search/min_cut.h"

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

}  // namespace

bool is_better(const Candidate& a, const Candidate& b) {
  if (a.objection.has_value() != b.objection.has_value()) return !a.objection;
  if (!a.objection) return std::tie(a.rank, a.score, a.number) < std::tie(b.rank, b.score, b.number);
  return std::tie(b.objection->kind, a.objection->excess, a.score, a.number) <
         std::tie(a.objection->kind, b.objection->excess, b.score, b.number);
}

Judge::Judge(const Problem& problem, Goal goal)
    : problem_(problem), goal_(goal), costs_(problem, ir::Outlook::mean), limits_(problem), best_rank_(kInfinite) {
  std::vector<double> frame_cost(problem.system.size());
  for (DeviceId link = 0; link < problem.system.size(); ++link) {
    if (problem.system[link].uplink) frame_cost[link] = costs_.frame_score(link);
  }
  batchings_ = batchings_of(problem, frame_cost);
}

double Judge::unit_rank(UnitId unit, DeviceId device) const {
  const auto operators = static_cast<double>(problem_.units[unit].nodes.size());
  switch (goal_.kind) {
    case Goal::Kind::cheapest:
      return costs_.unit_score(unit, device);
    case Goal::Kind::first:
      return operators * device;
    case Goal::Kind::last:
      return operators * (problem_.system.size() - device);
    case Goal::Kind::random:
      return noise(goal_.seed, unit, device);
  }
  throw ir::Bug("no such goal");
}

const Candidate& Judge::consider(const Placement& placement) {
  const auto [entry, is_new] = seen_.try_emplace(placement, candidates_.size());
  std::size_t& best = entry->second;
  if (!is_new) return candidates_[best];

  const std::optional<Objection> objection = limits_.check(placement);
  const std::vector<Demand> demands = costs_.demands(placement);
  double position = 0;
  for (UnitId unit = 0; unit < placement.size(); ++unit) position += unit_rank(unit, placement[unit]);
  for (const Batching& batching : batchings_) {
    const std::vector<Price> prices = costs_.prices(demands, batching);
    const double score = costs_.score(prices);
    candidates_.push_back({candidates_.size(), placement, batching,
                           goal_.kind == Goal::Kind::cheapest ? score : position, score,
                           objection ? objection : limits_.check(batching, prices)});
    if (is_better(candidates_.back(), candidates_[best])) best = candidates_.size() - 1;
  }
  if (!candidates_[best].objection) best_rank_ = std::min(best_rank_, candidates_[best].rank);
  return candidates_[best];
}

LinearCost Judge::linear_rank() const {
  return {[this](UnitId unit, DeviceId device) {
            return limits_.check(unit, device) ? kInfinite : unit_rank(unit, device);
          },
          [this](const Wire& wire, DeviceId link) {
            return goal_.kind == Goal::Kind::cheapest ? costs_.bytes_of(wire) * costs_.byte_score(link) : 0;
          }};
}

Relaxed Judge::least_on(DeviceId link, double (CostModel::*load)(const Wire&) const) const {
  return relax(problem_, problem_.reach,
               {[&](UnitId unit, DeviceId device) { return limits_.check(unit, device) ? kInfinite : 0; },
                [&](const Wire& wire, DeviceId crossed) { return crossed == link ? (costs_.*load)(wire) : 0; }});
}

/// What the score has beyond its linear part (idling, partly filled frames, tails) grows with each demand, so it is
/// least if every link carries the least that it can.
double Judge::least_remainder() const {
  if (goal_.kind != Goal::Kind::cheapest) return 0;
  std::vector<Demand> least = costs_.demands(problem_.raw());
  double linear = 0;
  for (DeviceId device = 0; device < least.size(); ++device) {
    Demand& demand = least[device];
    const bool may_send = demand.sends;
    demand = {.events = demand.events};
    if (!may_send) continue;
    demand.bytes = least_on(device, &CostModel::bytes_of).cost;
    if (demand.bytes == kInfinite) return kInfinite;
    demand.deliveries = least_on(device, &CostModel::deliveries_of).cost;
    demand.sends = demand.bytes > 0;
    linear += demand.bytes * costs_.byte_score(device);
  }
  double score = kInfinite;
  for (const Batching& batching : batchings_) score = std::min(score, costs_.score(costs_.prices(least, batching)));
  return score - linear;
}

}  // namespace eplc::placement
