#include "placement/search/catalog.h"

#include <algorithm>

#include "placement/model/combinations.h"

namespace eplc::placement {
namespace {

/// Routings times codecs times units, for one graph.
constexpr std::size_t kMostUnitsInAll = 8192;
constexpr std::size_t kFewestChoices = 4;

bool follows(const Problem& problem, const Routing& routing, const Settled& settled) {
  return std::ranges::all_of(problem.outputs, [&](const Output& output) {
    const auto route = settled.routes.find(output.name);
    return route == settled.routes.end() || route->second == routing.tracks[problem.unit_of[output.sink]].links;
  });
}

std::vector<Codec> codecs_for(const Space& space, LinkId id, const Settled& settled) {
  const System& system = space.problem.system;
  const SystemLink& link = system.links[id];
  std::vector<Codec> codecs = codecs_of(link.transport, system[link.from], system[link.to]);
  const auto kept = settled.codecs.find(id);
  if (kept != settled.codecs.end() && !link.transport.codec) return {kept->second};
  if (!space.routing.usable[id] || system[link.from].forward_only) codecs.resize(1);
  return codecs;
}

/// A node that only forwards cannot code anything anew.
void pass_codecs_on(const Space& space, std::vector<Codec>& codecs) {
  const std::vector<SystemLink>& links = space.problem.system.links;
  for (LinkId in = 0; in < links.size(); ++in) {
    if (!space.routing.usable[in] || !space.problem.system[links[in].to].forward_only) continue;
    for (LinkId out = in; out < links.size(); ++out) {
      if (links[out].from == links[in].to) codecs[out] = codecs[in];
    }
  }
}

}  // namespace

void Catalog::add(const Problem& problem, const Settled& settled, ir::Diagnostics& diagnostics) {
  const std::size_t most = std::max(kFewestChoices, kMostUnitsInAll / std::max<std::size_t>(problem.units.size(), 1));
  Routings routings = routings_of(problem, most, diagnostics);
  complete &= routings.complete;
  const auto is_settled = [&](const Routing& routing) { return follows(problem, routing, settled); };
  if (std::ranges::any_of(routings.all, is_settled)) std::erase_if(routings.all, std::not_fn(is_settled));
  for (Routing& routing : routings.all) {
    spaces.push_back(make_space(problem, std::move(routing), settled.cadences));
    add_schemes(spaces.back(), settled, std::max(kFewestChoices, most / routings.all.size()));
  }
}

void Catalog::add_schemes(const Space& space, const Settled& settled, std::size_t most) {
  std::vector<std::vector<Codec>> options;
  std::vector<std::size_t> sizes;
  for (LinkId link = 0; link < space.problem.system.links.size(); ++link) {
    sizes.push_back(options.emplace_back(codecs_for(space, link, settled)).size());
  }
  const Combinations picks = combinations(sizes, most);
  complete &= picks.complete;
  for (const Schedule& schedule : space.schedules) {
    for (const std::vector<std::size_t>& pick : picks.all) {
      Scheme& scheme = schemes.emplace_back(Scheme{space, schedule});
      for (LinkId link = 0; link < pick.size(); ++link) scheme.codecs.push_back(options[link][pick[link]]);
      pass_codecs_on(space, scheme.codecs);
    }
  }
}

LinearSolver& Catalog::solver_of(const Space& space) {
  return solvers_.try_emplace(&space, space, budget.arcs).first->second;
}

const Bans& Catalog::bans_of(const Space& space) { return bans_.try_emplace(&space, space).first->second; }

}  // namespace eplc::placement
