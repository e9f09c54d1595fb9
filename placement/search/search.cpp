#include "placement/search/search.h"

#include <algorithm>

#include "placement/search/branch_and_bound.h"

namespace eplc::placement {
namespace {

/// Moves units `from` onwards to the first devices that their feeders allow.
void rewind(const Problem& problem, UnitId from, Placement& placement) {
  for (UnitId unit = from; unit < placement.size(); ++unit) {
    placement[unit] = problem.reach[unit].first;
    for (const UnitId feeder : problem.feeders[unit]) placement[unit] = std::max(placement[unit], placement[feeder]);
  }
}

/// Counts like an odometer; false after the last placement.
bool advance(const Problem& problem, Placement& placement) {
  for (UnitId unit = placement.size(); unit-- > 0;) {
    if (placement[unit] == problem.reach[unit].last) continue;
    placement[unit] = problem.system.next(placement[unit]);
    rewind(problem, unit + 1, placement);
    return true;
  }
  return false;
}

/// Empty if there are more than `most`.
std::vector<Placement> all_placements(const Problem& problem, std::size_t most) {
  std::vector<Placement> all;
  Placement placement(problem.units.size());
  rewind(problem, 0, placement);
  do {
    if (all.size() == most) return {};
    all.push_back(placement);
  } while (advance(problem, placement));
  return all;
}

}  // namespace

SearchResult search(const Problem& problem, Goal goal, Effort effort) {
  Judge judge(problem, goal);
  const std::vector<Placement> placements = all_placements(problem, effort.placements);
  for (const Placement& placement : placements) judge.consider(placement);
  SearchResult result{.exhaustive = !placements.empty()};
  if (!result.exhaustive) result.gap = branch_and_bound(problem, judge, effort.relaxed_units);
  result.candidates = judge.take_candidates();
  std::ranges::sort(result.candidates, is_better);
  return result;
}

}  // namespace eplc::placement
