#include "placement/search/enumerate.h"

#include <algorithm>

namespace eplc::placement {
namespace {

/// Moves a unit on to the first stop that is not before any of its feeders.
void keep_after_feeders(const Space& space, UnitId unit, Placement& placement) {
  for (const UnitId feeder : space.problem.feeders[unit]) {
    placement[unit] = std::max(placement[unit], *std::ranges::lower_bound(space.devices_of(unit), placement[feeder]));
  }
}

void keep_before_readers(const Space& space, UnitId unit, Placement& placement) {
  for (const UnitId reader : space.problem.readers[unit]) {
    placement[unit] =
        std::min(placement[unit], *std::prev(std::ranges::upper_bound(space.devices_of(unit), placement[reader])));
  }
}

/// One candidate for each schedule.
void add_schedules(const Catalog& catalog, const Space& space, const Placement& placement, const Aim& aim,
                   std::vector<Candidate>& all) {
  const std::size_t before = all.size();
  for (const Scheme& scheme : catalog.schemes) {
    if (&scheme.space != &space) continue;
    Candidate candidate = judge(scheme, placement, aim, catalog.measures);
    if (all.size() == before || &all.back().scheme->schedule != &scheme.schedule) {
      all.push_back(std::move(candidate));
    } else if (candidate.value < all.back().value) {
      all.back() = std::move(candidate);
    }
  }
}

}  // namespace

bool next_placement(const Space& space, Placement& placement) {
  for (UnitId unit = placement.size(); unit-- > 0;) {
    const std::vector<DeviceId>& stops = space.devices_of(unit);
    if (placement[unit] == stops.back()) continue;
    placement[unit] = *std::ranges::upper_bound(stops, placement[unit]);
    while (++unit < placement.size()) {
      placement[unit] = space.devices_of(unit).front();
      keep_after_feeders(space, unit, placement);
    }
    return true;
  }
  return false;
}

Listing list_candidates(const Catalog& catalog, const Aim& aim, std::size_t most) {
  Listing listing{.complete = catalog.complete};
  std::vector<std::pair<const Space*, Placement>> going;
  for (const Space& space : catalog.spaces) going.emplace_back(&space, space.eager());
  while (!going.empty() && listing.candidates.size() < most) {
    std::erase_if(going, [&](auto& next) { return next.first == nullptr; });
    for (auto& [space, placement] : going) {
      add_schedules(catalog, *space, placement, aim, listing.candidates);
      if (!next_placement(*space, placement)) space = nullptr;
    }
  }
  listing.complete &=
      listing.candidates.size() <= most && std::ranges::all_of(going, [](auto& next) { return next.first == nullptr; });
  listing.candidates.resize(std::min(most, listing.candidates.size()));
  return listing;
}

Placement moved(const Space& space, Placement placement, UnitId unit, DeviceId device) {
  placement[unit] = device;
  for (UnitId later = unit + 1; later < placement.size(); ++later) keep_after_feeders(space, later, placement);
  for (UnitId earlier = unit; earlier-- > 0;) keep_before_readers(space, earlier, placement);
  return placement;
}

std::vector<Candidate> neighbours_of(const Catalog& catalog, const Candidate& plan, const Aim& aim, std::size_t most) {
  const Space& space = plan.scheme->space;
  std::vector<Candidate> all;
  add_schedules(catalog, space, plan.placement, aim, all);
  for (UnitId unit = 0; unit < space.units() && all.size() < most; ++unit) {
    const std::vector<DeviceId>& stops = space.devices_of(unit);
    const auto at = std::ranges::find(stops, plan.placement[unit]);
    const auto add = [&](DeviceId device) {
      all.push_back(judge(*plan.scheme, moved(space, plan.placement, unit, device), aim, catalog.measures));
    };
    if (at != stops.begin()) add(at[-1]);
    if (at + 1 != stops.end()) add(at[1]);
  }
  return all;
}

}  // namespace eplc::placement
