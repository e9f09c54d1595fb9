#include "placement/advice/pareto.h"

#include <algorithm>
#include <set>

#include "placement/search/search.h"

namespace eplc::placement {
namespace {

/// These searches only advise, so all of them together get a part of the work that the plan does.
constexpr Work kFrontWork = 300'000'000;
constexpr Work kFrontProofWork = 1'000'000;
/// A plan that is better by less than this is not worth a point of its own.
constexpr double kNegligible = 1.01;

bool is_as_good(const ParetoPoint& a, const ParetoPoint& b) {
  const auto holds = [&](Objective objective) {
    return a.candidate.measures[ir::index(objective)] <= b.candidate.measures[ir::index(objective)] * kNegligible;
  };
  return std::ranges::all_of(
      std::array{Objective::battery, Objective::energy, Objective::latency, Objective::bandwidth, Objective::money},
      holds);
}

std::vector<Aim> aims_beside(const Catalog& catalog, const Candidate& chosen) {
  const Problem* problem = &chosen.scheme->space.problem;
  std::set<std::int64_t> latencies;
  for (const Space& space : catalog.spaces) {
    for (const Schedule& schedule : space.schedules) {
      if (&space.problem == problem && schedule.lateness <= 1) latencies.insert(schedule.total_latency_ms);
    }
  }
  std::vector<Aim> aims;
  for (const std::int64_t latency_ms : latencies) {
    aims.emplace_back(Aim::least(catalog.measures, ir::index(Objective::battery))).admits_scheme =
        [=](const Scheme& scheme) {
          return &scheme.space.problem == problem && scheme.schedule.total_latency_ms == latency_ms;
        };
  }
  for (const Objective objective : {Objective::energy, Objective::bandwidth, Objective::money}) {
    if (chosen.measures[ir::index(objective)] == 0) continue;
    aims.emplace_back(Aim::least(catalog.measures, ir::index(objective))).admits_scheme = [=](const Scheme& scheme) {
      return &scheme.space.problem == problem && !scheme.schedule.hasty;
    };
  }
  return aims;
}

ParetoPoint point_of(const Candidate& candidate) {
  return {candidate, totals_of(*candidate.scheme, prices_of(*candidate.scheme, candidate.placement))};
}

}  // namespace

std::vector<ParetoPoint> pareto_front(Catalog& catalog, const Candidate& chosen) {
  const std::vector<Aim> aims = aims_beside(catalog, chosen);
  std::vector<ParetoPoint> front{point_of(chosen)};
  for (const Aim& aim : aims) {
    const SearchResult found =
        search(catalog, aim, {kFrontProofWork, kFrontWork / aims.size(), kNegligible - 1, false});
    if (!found.found()) continue;
    const ParetoPoint point = point_of(found.best);
    if (std::ranges::any_of(front, [&](const ParetoPoint& other) { return is_as_good(other, point); })) continue;
    std::erase_if(front, [&](const ParetoPoint& other) {
      return is_as_good(point, other) && !other.candidate.is_same_plan(chosen);
    });
    front.push_back(point);
  }
  std::ranges::stable_sort(front, {}, [](const ParetoPoint& point) { return point.totals.mean_latency_ms; });
  return front;
}

}  // namespace eplc::placement
