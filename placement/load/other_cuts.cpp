#include "placement/load/other_cuts.h"

#include <algorithm>
#include <map>

#include "placement/search/enumerate.h"

namespace eplc::placement {
namespace {

constexpr std::size_t kMostCutsOfLink = 32;

Aim whatever_the_load(const Measures& measures) {
  Aim aim = Aim::least(measures, ir::index(Objective::battery));
  for (std::size_t i = Measures::kFirstLimit; i < measures.size(); ++i) {
    const Objection::Kind kind = measures.limit(i).kind;
    aim.waived[i] = kind == Objection::Kind::processor || kind == Objection::Kind::link;
  }
  return aim;
}

bool can_stop_at(const Space& space, UnitId unit, DeviceId device) {
  return std::ranges::count(space.devices_of(unit), device) > 0;
}

/// The units of each statement that could be at either end of the link, and are at one.
std::vector<std::vector<UnitId>> movable_statements(const Candidate& chosen, const SystemLink& link) {
  const Space& space = chosen.scheme->space;
  std::map<ir::StatementId, std::vector<UnitId>> by_statement;
  for (UnitId unit = 0; unit < space.units(); ++unit) {
    const bool is_there = chosen.placement[unit] == link.from || chosen.placement[unit] == link.to;
    if (is_there && can_stop_at(space, unit, link.from) && can_stop_at(space, unit, link.to))
      by_statement[space.problem.graph[space.problem.units[unit].nodes.back()].statement].push_back(unit);
  }
  std::vector<std::vector<UnitId>> statements;
  for (auto& [statement, units] : by_statement) statements.push_back(std::move(units));
  return statements;
}

/// Towards each end: each statement by itself, and ever more of them together.
std::set<Placement> placements_across(const Candidate& chosen, const SystemLink& link) {
  std::vector<std::vector<UnitId>> statements = movable_statements(chosen, link);
  const std::size_t every = (4 * statements.size() / kMostCutsOfLink) + 1;
  std::set<Placement> placements;
  for (const DeviceId end : {link.from, link.to}) {
    const auto take = [&](Placement placement, const std::vector<UnitId>& units) {
      for (const UnitId unit : units) placement = moved(chosen.scheme->space, std::move(placement), unit, end);
      return placement;
    };
    Placement together = chosen.placement;
    for (std::size_t i = 0; i < statements.size(); ++i) {
      together = take(std::move(together), statements[i]);
      if ((statements.size() - 1 - i) % every == 0)
        placements.insert({together, take(chosen.placement, statements[i])});
    }
    std::ranges::reverse(statements);
  }
  placements.erase(chosen.placement);
  return placements;
}

}  // namespace

std::vector<Candidate> other_cuts_of(const Candidate& chosen, const Measures& measures) {
  const Scheme& scheme = *chosen.scheme;
  const Aim aim = whatever_the_load(measures);
  std::vector<Candidate> cuts;
  for (const SystemLink& link : scheme.system().links) {
    if (!link.balance) continue;
    std::multimap<double, Candidate> by_load;
    for (const Placement& placement : placements_across(chosen, link)) {
      Candidate cut = judge(scheme, placement, aim, measures);
      if (cut.value < kInfinite)
        by_load.emplace(prices_of(scheme, placement).devices[link.from].instructions_per_s(), std::move(cut));
    }
    for (auto& [load, cut] : by_load) cuts.push_back(std::move(cut));
  }
  return cuts;
}

}  // namespace eplc::placement
