#include "placement/study.h"

#include <algorithm>

#include "ir/printer.h"
#include "placement/load/causes.h"
#include "placement/load/costs.h"
#include "placement/lock/keeping.h"

namespace eplc::placement {

std::unique_ptr<Study> Study::make(const Brief& brief, System system, const Lock* lock, ir::Diagnostics& diagnostics,
                                   Budget budget) {
  std::unique_ptr<Study> study(new Study(brief, std::move(system), budget));
  check_pins(study->system, brief.rewritings.back().graph, brief.sources, diagnostics);
  study->locked = lock != nullptr;
  if (lock != nullptr) study->lock_ = *lock;
  return study->add_variants(lock, nullptr, diagnostics) ? std::move(study) : nullptr;
}

std::unique_ptr<Study> Study::after(const std::vector<Change>& changes) const {
  System changed = system;
  for (const Change& change : changes) change.apply(changed);
  std::unique_ptr<Study> study(new Study(brief, std::move(changed), catalog.budget));
  ir::Diagnostics ignored;
  return study->add_variants(nullptr, this, ignored) ? std::move(study) : nullptr;
}

std::unique_ptr<Study> Study::shedding(const Variant& variant, std::vector<double> keeps) const {
  std::unique_ptr<Study> study(new Study(brief, system, catalog.budget));
  study->locked = locked;
  study->sheds_ = true;
  auto left = std::make_shared<Workload>(
      Workload{thinned(variant.whole->estimates, variant.deployment.graph, keeps), variant.whole->bounds});
  ir::Diagnostics ignored;
  study->add_problem(study->variants.emplace_back(
                         Variant{variant.rewriting, variant.deployment, variant.whole, std::move(keeps), left}),
                     lock_ ? &*lock_ : nullptr, ignored);
  return study;
}

const Variant& Study::variant_of(const Scheme& scheme) const {
  return *std::ranges::find(variants, &scheme.space.problem, [](const Variant& variant) { return &*variant.problem; });
}

std::vector<const Rewriting*> Study::open_rewritings(const Lock* lock) const {
  const bool releases =
      std::ranges::any_of(system.secrets, [](const Named<Secret>& secret) { return !secret.value.releases.empty(); });
  std::vector<const Rewriting*> open;
  std::vector<std::string> graphs;
  for (const Rewriting& rewriting : brief.rewritings) {
    if (releases && rewriting.changes_streams) continue;
    if (&rewriting != &brief.rewritings.back() && !bears_costs(rewriting.graph, system, brief.sources)) continue;
    if (lock != nullptr && rewriting.name == lock->rewrites) return {&rewriting};
    std::string graph = ir::print(rewriting.graph);
    if (std::ranges::find(graphs, graph) != graphs.end()) continue;
    graphs.push_back(std::move(graph));
    open.push_back(&rewriting);
  }
  return open;
}

/// Only the first is held against the system: a graph with fewer rewrites may have dead parts that no links serve.
bool Study::add_variants(const Lock* lock, const Study* earlier, ir::Diagnostics& diagnostics) {
  for (const Rewriting* rewriting : open_rewritings(lock)) {
    ir::Diagnostics ignored;
    if (variants.empty()) {
      if (!add_variant(*rewriting, lock, earlier, diagnostics)) return false;
    } else {
      add_variant(*rewriting, lock, earlier, ignored);
    }
  }
  return true;
}

bool Study::add_variant(const Rewriting& rewriting, const Lock* lock, const Study* earlier,
                        ir::Diagnostics& diagnostics) {
  auto deployment = deploy(rewriting.graph, system, brief.sources, diagnostics);
  if (!deployment) return false;
  Variant& variant = variants.emplace_back(Variant{rewriting, std::move(*deployment)});
  if (earlier != nullptr) {
    const auto same =
        std::ranges::find(earlier->variants, &rewriting, [](const Variant& other) { return &other.rewriting; });
    if (same != earlier->variants.end())
      std::tie(variant.whole, variant.keeps, variant.workload) = std::tie(same->whole, same->keeps, same->workload);
  }
  if (!variant.workload) {
    Workload whole = brief.workload_of(variant.deployment);
    state_costs(whole.estimates, variant.deployment.graph, system, brief.sources);
    variant.workload = variant.whole = std::make_shared<Workload>(std::move(whole));
    variant.keeps.assign(variant.deployment.drops.all.size(), 1);
  }
  return add_problem(variant, lock, diagnostics);
}

bool Study::add_problem(Variant& variant, const Lock* lock, ir::Diagnostics& diagnostics) {
  Problem& problem = variant.problem.emplace(make_problem(variant.deployment, variant.workload->estimates,
                                                          variant.workload->bounds, brief.sources, diagnostics));
  if (!diagnostics.has_errors()) catalog.add(problem, lock != nullptr ? keep(*lock, problem) : Settled{}, diagnostics);
  if (diagnostics.has_errors()) variants.pop_back();
  return !diagnostics.has_errors();
}

}  // namespace eplc::placement
