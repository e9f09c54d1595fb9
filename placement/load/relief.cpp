#include "placement/load/relief.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "placement/search/enumerate.h"
#include "placement/search/search.h"

namespace eplc::placement {
namespace {

/// It ends with the first plan that it finds.
constexpr Budget kForAnyRelief{0, 100'000'000, 1};
constexpr std::size_t kMostPlacementsTried = 256;
constexpr int kRoundsOfRelief = 8;
/// The model is linear and prices are not quite, so the program may have to leave some of each resource unused.
constexpr std::array kMargins{1e-7, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 0.6};
constexpr double kCloseMargin = 0.003;

/// Each drop keeps what the most demanding of its outputs must have.
std::vector<double> least_keeps(const Deployment& deployment) {
  std::vector<double> keeps;
  for (const Drops::Drop& drop : deployment.drops.all) {
    double& keep = keeps.emplace_back(0);
    for (const ir::NodeId sink : drop.outputs) {
      double rest = 1;
      for (const LossStep step : loss_steps(quality_of(deployment.graph, deployment.system, sink).value()))
        rest -= step.share;
      keep = std::max(keep, rest);
    }
  }
  return keeps;
}

Aim any_aim(const Study& study) { return Aim::least(study.catalog.measures, ir::index(Objective::battery)); }

/// Where operators go and what is shed depend on each other, so it takes turns: the linear program gives the best
/// shares for a placement, and the search looks for a placement that bears more.
class Reliever {
 public:
  explicit Reliever(const Study& study) : study_(study) {}

  void try_variant(const Variant& variant) {
    std::vector<double> keeps = least_keeps(variant.deployment);
    const auto emptiest = study_.shedding(variant, keeps);
    const Listing listing = list_candidates(emptiest->catalog, any_aim(*emptiest), kMostPlacementsTried);
    double least_loss = kInfinite;
    const auto offer = [&](const Candidate& candidate) {
      const Shedding shedding = weigh(variant, candidate);
      if (!shedding.fits || shedding.loss >= least_loss * (1 - 1e-6)) return false;
      std::tie(keeps, least_loss) = std::tie(shedding.keeps, shedding.loss);
      return true;
    };
    for (const Candidate& candidate : listing.candidates) offer(candidate);
    if (listing.complete) return;
    offer(search(emptiest->catalog, any_aim(*emptiest), kForAnyRelief).best);
    double stride = 0.5;
    for (int round = 0; round < kRoundsOfRelief && least_loss < kInfinite; ++round) {
      std::vector<double> more = keeps;
      for (double& keep : more) keep = std::lerp(keep, 1.0, stride);
      const auto fuller = study_.shedding(variant, more);
      if (!offer(search(fuller->catalog, any_aim(*fuller), kForAnyRelief).best)) stride /= 2;
    }
  }

  /// Null if no placement fits.
  std::unique_ptr<Study> result() const {
    double too_little = 0;
    for (std::size_t i = 0; best_ != nullptr && i < kMargins.size(); too_little = kMargins[i++]) {
      if (auto found = leaving(kMargins[i])) return narrowed(std::move(found), too_little, kMargins[i]);
    }
    return nullptr;
  }

 private:
  /// Null unless a plan is feasible when the program leaves that share of each resource unused.
  std::unique_ptr<Study> leaving(double margin) const {
    auto study = study_.shedding(*best_, study_.brief.solve_shedding(model_, 1 - margin).keeps);
    return search(study->catalog, any_aim(*study), study->catalog.budget).found() ? std::move(study) : nullptr;
  }

  std::unique_ptr<Study> narrowed(std::unique_ptr<Study> found, double too_little, double enough) const {
    while (enough - too_little > kCloseMargin) {
      const double middle = (too_little + enough) / 2;
      auto closer = leaving(middle);
      (closer ? enough : too_little) = middle;
      if (closer) found = std::move(closer);
    }
    return found;
  }

  Shedding weigh(const Variant& variant, const Candidate& candidate) {
    if (candidate.value == kInfinite) return {.fits = false};
    std::string model = load_model_of(*candidate.scheme, candidate.placement, variant.whole->estimates).text();
    Shedding shedding = study_.brief.solve_shedding(model, 1);
    // The most rewritten graph wins what is all but a tie.
    if (shedding.fits && shedding.loss < loss_ * (best_ == &variant ? 1 : 0.999)) {
      best_ = &variant;
      model_ = std::move(model);
      loss_ = shedding.loss;
    }
    return shedding;
  }

  const Study& study_;
  const Variant* best_ = nullptr;
  std::string model_;
  double loss_ = kInfinite;
};

}  // namespace

std::unique_ptr<Study> relieved(const Study& study) {
  const auto has_drops = [](const Variant& variant) { return !variant.deployment.drops.all.empty(); };
  const auto first = std::ranges::find_if(study.variants, has_drops);
  if (study.sheds() || first == study.variants.end()) return nullptr;
  Reliever reliever(study);
  for (const Variant& variant : study.variants) {
    if (has_drops(variant)) reliever.try_variant(variant);
  }
  auto found = reliever.result();
  return found != nullptr ? std::move(found) : study.shedding(*first, least_keeps(first->deployment));
}

std::vector<double> local_keeps(LoadModel model, const std::vector<double>& planned, const ShedSolver& solve) {
  double capacity = 0;
  for (const LoadModel::Resource& resource : model.resources)
    capacity = std::max(capacity, resource.per_row.empty() ? 0 : model.usage(resource, planned));
  const std::vector<LoadModel::Resource> all = model.resources;
  std::vector<double> keeps(model.drops.size(), 1);
  for (DeviceId node = 0; node < model.system->size(); ++node) {
    for (std::size_t i = 0; i < all.size(); ++i)
      model.resources[i] = all[i].node == node ? all[i] : LoadModel::Resource();
    keeps = solve(model.text(), capacity).keeps;
    for (std::size_t drop = 0; drop < keeps.size(); ++drop) model.drops[drop].most = keeps[drop];
  }
  return keeps;
}

}  // namespace eplc::placement
