#include "placement/search/relaxation.h"

#include <algorithm>

#include "placement/search/plane.h"

namespace eplc::placement {
namespace {

/// For each link, whether its frames go because they are full, under that load.
std::vector<double> full_shares_at(const Scheme& scheme, const Amounts& load) {
  const auto priced = [&](double share) {
    return price(scheme, load, ir::Outlook::mean, std::vector<double>(scheme.system().links.size(), share)).links;
  };
  const auto due = priced(0);
  const auto full = priced(1);
  std::vector<double> shares;
  for (LinkId link = 0; link < due.size(); ++link)
    shares.push_back(due[link] && full[link]->frames_per_s > due[link]->frames_per_s ? 1 : 0);
  return shares;
}

/// An item that takes a form above `ceiling` by itself can be ruled out.
void rule_out_above(Form& form, double ceiling) {
  for (double& cost : form.costs) {
    if (form.constant + cost > ceiling) cost = kInfinite;
  }
}

class Relaxer {
 public:
  Relaxer(Trial& trial, std::vector<double> full_shares)
      : trial_(trial), contest_(trial.contest), full_shares_(std::move(full_shares)) {
    relaxation_.objective = objective();
    for (const std::size_t limit : trial.threatened_limits()) {
      relaxation_.objective.add(relaxation_.excesses.emplace_back(excess(limit)), 0);
    }
    multipliers_.resize(relaxation_.excesses.size());
  }

  /// Raises one multiplier at a time, that of the limit which the last minimum breaks most.
  Relaxation run() {
    constexpr int kMostRounds = 6;
    solve(relaxation_.objective);
    for (int round = 0; round < kMostRounds && is_open(); ++round) {
      const auto excess_of = [&](const Form& excess) { return excess.at(last_); };
      const auto worst = std::ranges::max_element(relaxation_.excesses, {}, excess_of);
      if (worst == relaxation_.excesses.end() || excess_of(*worst) <= 0) break;
      tune(worst - relaxation_.excesses.begin());
    }
    return std::move(relaxation_);
  }

  /// The items of the last minimum; none if there was none.
  const std::vector<ItemId>& last() const { return last_; }

 private:
  bool is_open() const { return relaxation_.bound < contest_.ceiling(); }

  Form objective() {
    const auto value = [&](const Amounts& load) { return contest_.aim.weigh(trial_.measure(load, full_shares_)); };
    const Plane plane = plane_under(value, trial_.least, trial_.link_axes, contest_.best.value - trial_.least_direct);
    Form form{plane.constant, trial_.costs_along(plane.slopes)};
    form.add(trial_.direct, 1);
    rule_out_above(form, contest_.best.value);
    return form;
  }

  Form excess(std::size_t limit) {
    constexpr double kRounding = 1e-9;
    std::vector<std::uint32_t> axes = contest_.measures.device_axes(limit);
    axes.insert(axes.end(), trial_.link_axes.begin(), trial_.link_axes.end());
    const auto usage = [&](const Amounts& load) { return trial_.measure(load, full_shares_)[limit]; };
    const Plane plane = plane_under(usage, trial_.least, axes, kFull + kRounding);
    Form form{plane.constant - kFull - kRounding, trial_.costs_along(plane.slopes)};
    rule_out_above(form, 0);
    return form;
  }

  /// Minimises a form that is a bound, and keeps it if it is the best so far.
  void solve(const Form& form) {
    Minimum minimum = trial_.solver.minimise(form, contest_.work);
    if (minimum.value > relaxation_.bound) {
      relaxation_.bound = minimum.value;
      relaxation_.penalised = form;
    }
    if (minimum.value == kInfinite) return;
    last_ = trial_.scheme.space.items_of(minimum.placement);
    trial_.offer(std::move(minimum.placement));
  }

  /// Each placement is a line in the multiplier, and the bound is the lowest of the lines. So it is highest where a
  /// rising one, which breaks the limit, meets a falling one, and no other passes below.
  void tune(std::size_t which) {
    constexpr int kMostSteps = 24;
    const Form& excess = relaxation_.excesses[which];
    Form others = relaxation_.objective;
    for (std::size_t i = 0; i < multipliers_.size(); ++i)
      others.add(relaxation_.excesses[i], i == which ? 0 : multipliers_[i]);
    std::vector<ItemId> rising = last_;
    std::vector<ItemId> falling = thriftiest(excess);
    for (int step = 0; step < kMostSteps && is_open(); ++step) {
      const double multiplier =
          std::max(0.0, (others.at(falling) - others.at(rising)) / (excess.at(rising) - excess.at(falling)));
      Form form = others;
      form.add(excess, multipliers_[which] = multiplier);
      solve(form);
      if (const double met = form.at(rising); form.at(last_) >= met - (1e-9 * std::abs(met))) break;
      (excess.at(last_) > 0 ? rising : falling) = last_;
    }
    last_ = std::move(falling);
  }

  /// The items of the placement with the least excess. If even that has one, the scheme is closed.
  std::vector<ItemId> thriftiest(Form excess) {
    excess.add(relaxation_.objective, 0);
    Minimum minimum = trial_.solver.minimise(excess, contest_.work);
    if (minimum.value > 0) {
      relaxation_.bound = kInfinite;
      return {};
    }
    std::vector<ItemId> items = trial_.scheme.space.items_of(minimum.placement);
    trial_.offer(std::move(minimum.placement));
    return items;
  }

  Trial& trial_;
  Contest& contest_;
  std::vector<double> full_shares_;
  Relaxation relaxation_;
  std::vector<double> multipliers_;
  std::vector<ItemId> last_;
};

}  // namespace

/// A better plan lowers the ceiling and shows which links are busy, and both make the planes steeper.
Relaxation relax(Trial& trial) {
  constexpr int kMostPasses = 4;
  const Contest& contest = trial.contest;
  std::vector<double> shares = full_shares_at(trial.scheme, trial.least);
  Relaxation best;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    const double ceiling = contest.ceiling();
    Relaxer relaxer(trial, shares);
    if (Relaxation relaxation = relaxer.run(); relaxation.bound > best.bound) best = std::move(relaxation);
    if (best.bound >= contest.ceiling()) break;
    const std::vector<double> before =
        std::exchange(shares, full_shares_at(trial.scheme, trial.tariff.load_of(relaxer.last())));
    if (shares == before && contest.ceiling() >= 0.99 * ceiling) break;
  }
  return best;
}

}  // namespace eplc::placement
