#include "placement/report/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "placement/model/verdict.h"
#include "placement/search/enumerate.h"

namespace eplc::placement {
namespace {

constexpr std::size_t kRunnersUp = 3;
constexpr std::size_t kReasonsOfEachKind = 2;
/// Operators in all the neighbours that are priced.
constexpr std::size_t kNeighbourOperators = 1500;

struct Fate {
  Candidate candidate;
  std::optional<Objection> objection;
};

/// Feasible ones first, by value; then the others, nearest miss first.
bool is_better(const Fate& a, const Fate& b) {
  if (!a.objection || !b.objection) return a.candidate.value < b.candidate.value;
  return std::tie(b.objection->kind, a.objection->excess) < std::tie(a.objection->kind, b.objection->excess);
}

/// Those that the search came across, those a step from the chosen one, and the two extremes of each graph.
std::vector<Candidate> notable_candidates(const Catalog& catalog, const Aim& aim, const SearchResult& found) {
  std::vector<Candidate> all;
  const auto add = [&](const Scheme& scheme, const Placement& placement) {
    if (std::ranges::any_of(
            all, [&](const Candidate& other) { return other.scheme == &scheme && other.placement == placement; }))
      return;
    all.push_back(judge(scheme, placement, aim, catalog.measures));
  };
  if (found.found())
    all = neighbours_of(catalog, found.best, aim,
                        kNeighbourOperators / std::max<std::size_t>(found.best.placement.size(), 1));
  for (const Candidate& seen : found.seen) add(*seen.scheme, seen.placement);
  const Problem* last = nullptr;
  for (const Scheme& scheme : catalog.schemes) {
    if (std::exchange(last, &scheme.space.problem) == &scheme.space.problem) continue;
    add(scheme, scheme.space.eager());
    add(scheme, scheme.space.raw());
  }
  return all;
}

std::vector<Fate> fates_of(Catalog& catalog, std::vector<Candidate> candidates, const Candidate& chosen) {
  std::vector<Fate> fates;
  for (Candidate& candidate : candidates) {
    const Scheme& scheme = *candidate.scheme;
    // The chosen plan is not its own alternative, whichever of two equal codecs was listed.
    if (chosen.scheme != nullptr && &scheme.schedule == &chosen.scheme->schedule &&
        candidate.placement == chosen.placement)
      continue;
    std::vector<Objection> objections;
    if (candidate.value == kInfinite)
      objections = objections_to(scheme, candidate.placement, catalog.bans_of(scheme.space));
    fates.push_back(
        {std::move(candidate), objections.empty() ? std::nullopt : std::optional(std::move(objections.front()))});
  }
  std::ranges::stable_sort(fates, is_better);
  return fates;
}

/// Keeps the runners-up, and the nearest misses of each kind.
void thin_out(std::vector<Fate>& fates) {
  std::size_t runners_up = 0;
  std::map<Objection::Kind, std::set<std::string>> reasons;
  std::erase_if(fates, [&](const Fate& fate) {
    if (!fate.objection) return ++runners_up > kRunnersUp;
    std::set<std::string>& given = reasons[fate.objection->kind];
    return given.size() >= kReasonsOfEachKind || !given.insert(fate.objection->reason).second;
  });
}

bool lies_in(double value, const Interval& interval) { return interval.low <= value && value <= interval.high; }

PricedPlan alternative_of(const Report& report, const Fate& fate) {
  PricedPlan plan = price_plan(fate.candidate, report.study.catalog.measures, report.objective);
  plan.feasible = !fate.objection;
  plan.shedding = shed_report_of(report.study, fate.candidate, false);
  if (fate.objection) {
    plan.rejected = fate.objection->reason;
  } else if (report.request.goal.kind != Goal::Kind::cheapest) {
    plan.rejected = fmt::format("feasible, but not the choice of '{}'", report.request.goal.name());
  } else {
    plan.tie =
        lies_in(plan.objective.mean, report.chosen.objective) && lies_in(report.chosen.objective.mean, plan.objective);
    plan.rejected = how_much_worse(plan.totals, report.chosen.totals, report.objective).value_or("is no better");
    if (plan.tie) plan.rejected = "a tie within the error of the figures: " + plan.rejected;
  }
  return plan;
}

Candidate baseline_of(const Catalog& catalog, const Space& space) {
  Aim anyhow = Aim::least(catalog.measures, ir::index(Objective::battery));
  const auto rank = [&](const Candidate& raw) {
    const bool too_slow = raw.scheme->schedule.lateness > 1 || std::ranges::any_of(space.stops, [&](const Stop& stop) {
                            return raw.placement[stop.unit] == stop.device && raw.scheme->slows(stop);
                          });
    return std::pair(too_slow, anyhow.weigh(raw.measures));
  };
  std::vector<Candidate> all;
  for (const Scheme& scheme : catalog.schemes) {
    if (&scheme.space == &space) all.push_back(judge(scheme, space.raw(), anyhow, catalog.measures));
  }
  return std::ranges::min(all, {}, rank);
}

}  // namespace

Report make_report(Study& study, const PlanRequest& request, const Aim& aim, const SearchResult& found) {
  Catalog& catalog = study.catalog;
  Report report{study, request, request.objective.value_or(study.system.objective)};
  report.gap = found.gap;
  report.used_cbc = found.used_cbc;
  if (found.found()) {
    report.chosen = price_plan(found.best, catalog.measures, report.objective);
    report.baseline = price_plan(baseline_of(catalog, found.best.scheme->space), catalog.measures, report.objective);
    report.baseline.shedding = shed_report_of(study, report.baseline.candidate, false);
  }
  const std::size_t operators = study.brief.rewritings.back().graph.nodes.size() + 1;
  Listing listing = request.all ? list_candidates(catalog, aim, std::min(kMostListed, kMostListedOperators / operators))
                                : Listing{notable_candidates(catalog, aim, found), false};
  std::vector<Fate> fates = fates_of(catalog, std::move(listing.candidates), found.best);
  report.exhaustive = listing.complete;
  report.candidates = fates.size() + (found.found() ? 1 : 0);
  report.feasible =
      report.candidates - std::ranges::count_if(fates, [](const Fate& fate) { return fate.objection.has_value(); });
  if (!request.all) thin_out(fates);
  for (const Fate& fate : fates) report.alternatives.push_back(alternative_of(report, fate));
  return report;
}

}  // namespace eplc::placement
