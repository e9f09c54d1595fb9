#include "placement/search/search.h"

#include <algorithm>

#include "placement/search/integer.h"
#include "placement/search/labels.h"

namespace eplc::placement {
namespace {

struct Stage {
  enum class Method : std::uint8_t { relaxation, labels, cbc };
  Method method = Method::relaxation;
  std::size_t width = 0;
};

constexpr std::array kStages{Stage{Stage::Method::relaxation}, Stage{Stage::Method::labels, 8},
                             Stage{Stage::Method::labels, 128}, Stage{Stage::Method::cbc},
                             Stage{Stage::Method::labels, 4096}};

/// A scheme, and what none of its placements can go below.
struct Entrant {
  const Scheme* scheme = nullptr;
  double bound = 0;
};

Amounts device_slopes_of(const Scheme& scheme, const Aim& aim, const Measures& measures) {
  constexpr double kStep = 0x1p50;
  Amounts load(Load::axes(scheme.system()));
  const auto value = [&] { return aim.weigh(measures.of(scheme, price(scheme, load))); };
  const double base = value();
  Amounts slopes(load.size());
  for (std::uint32_t axis = 0; axis < Load::first_link_axis(scheme.system()); ++axis) {
    load[axis] = kStep;
    slopes[axis] = (value() - base) / kStep;
    load[axis] = 0;
  }
  return slopes;
}

class Searcher {
 public:
  Searcher(Catalog& catalog, const Aim& aim, const Budget& budget)
      : catalog_(catalog),
        budget_(budget),
        contest_{catalog.measures, aim, device_slopes_of(catalog.schemes.front(), aim, catalog.measures)} {}

  SearchResult run(const Candidate* start) {
    if (start != nullptr) contest_.offer(judge(*start->scheme, start->placement, contest_.aim, contest_.measures));
    enter_schemes();
    for (const Stage& stage : kStages) {
      std::ranges::stable_sort(entrants_, {}, &Entrant::bound);
      for (Entrant& entrant : entrants_) advance(entrant, stage);
    }
    try_other_links();
    return {contest_.best, std::move(contest_.seen), gap(), used_cbc_};
  }

 private:
  bool admits(const Scheme& scheme) const { return !contest_.aim.admits_scheme || contest_.aim.admits_scheme(scheme); }

  Trial trial_of(const Scheme& scheme) { return {contest_, scheme, catalog_.solver_of(scheme.space)}; }

  void enter_schemes() {
    for (const Scheme& scheme : catalog_.schemes) {
      if (admits(scheme))
        entrants_.push_back({&scheme, contest_.work < budget_.most / 2 ? trial_of(scheme).floor() : 0});
    }
  }

  /// The work up to which an entrant is worth a stage.
  Work allowance(const Entrant& entrant, const Stage& stage) const {
    if (entrant.bound >= contest_.ceiling() || (stage.method == Stage::Method::cbc && !budget_.cbc)) return 0;
    const double best = contest_.best.value;
    if (best == kInfinite || entrant.bound < best * (1 - budget_.tolerance)) return budget_.most;
    return stage.method == Stage::Method::cbc ? 0 : budget_.for_proof;
  }

  void advance(Entrant& entrant, const Stage& stage) {
    if (contest_.work >= allowance(entrant, stage)) return;
    if (stage.method == Stage::Method::labels && catalog_.solver_of(entrant.scheme->space).lattice() == nullptr) return;
    Trial trial = trial_of(*entrant.scheme);
    const auto raise = [&](double bound) { entrant.bound = std::max(entrant.bound, bound); };
    raise(trial.floor());
    if (entrant.bound >= contest_.ceiling()) return;
    // It breaks no rule of order, so it gives the others something to beat.
    if (contest_.best.value == kInfinite) trial.offer(trial.scheme.space.raw());
    const Relaxation relaxation = relax(trial);
    raise(relaxation.bound);
    const Work until = allowance(entrant, stage);
    if (contest_.work >= until) return;
    if (stage.method == Stage::Method::labels) raise(follow_labels(trial, relaxation, stage.width, until));
    if (stage.method == Stage::Method::cbc)
      raise(solve_as_integer_program(trial, relaxation, budget_.tolerance, until));
    used_cbc_ |= stage.method == Stage::Method::cbc;
  }

  /// The schemes that were let go within the tolerance may still suit the best placement better.
  void try_other_links() {
    for (const Entrant& entrant : entrants_) {
      if (entrant.bound >= contest_.ceiling() || contest_.best.value == kInfinite) continue;
      if (&entrant.scheme->space != &contest_.best.scheme->space) continue;
      contest_.offer(judge(*entrant.scheme, contest_.best.placement, contest_.aim, contest_.measures));
    }
  }

  double gap() const {
    double least = catalog_.complete ? kInfinite : 0;
    for (const Entrant& entrant : entrants_) least = std::min(least, entrant.bound);
    return least >= contest_.ceiling() ? 0 : 1 - (least / contest_.best.value);
  }

  Catalog& catalog_;
  Budget budget_;
  Contest contest_;
  std::vector<Entrant> entrants_;
  bool used_cbc_ = false;
};

}  // namespace

SearchResult search(Catalog& catalog, const Aim& aim, const Budget& budget) {
  return Searcher(catalog, aim, budget).run(nullptr);
}

SearchResult search_and_break_ties(Catalog& catalog, Aim& first, const Budget& budget) {
  constexpr std::size_t kBattery = ir::index(Objective::battery);
  constexpr double kTie = 1e-6;
  SearchResult result = search(catalog, first, budget);
  if (!result.found() || first.weights[kBattery] > 0) return result;
  // So little that it cannot outweigh a real difference in the first.
  first.weights[kBattery] = kTie * std::max(result.best.value, 1e-9) / std::max(result.best.measures[kBattery], 1e-30);
  const Budget rest{budget.for_proof, budget.most / 4, budget.tolerance};
  result.best = Searcher(catalog, first, rest).run(&result.best).best;
  return result;
}

}  // namespace eplc::placement
