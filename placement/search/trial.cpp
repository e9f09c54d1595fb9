#include "placement/search/trial.h"

#include <algorithm>

namespace eplc::placement {

void Contest::offer(Candidate candidate) {
  constexpr std::size_t kMostSeen = 24;
  const auto is_same = [&](const Candidate& other) { return other.is_same_plan(candidate); };
  if (is_same(best) || std::ranges::any_of(seen, is_same)) return;
  if (candidate.value < ceiling()) std::swap(candidate, best);
  if (candidate.scheme != nullptr && seen.size() < kMostSeen) seen.push_back(std::move(candidate));
}

Trial::Trial(Contest& shared, const Scheme& tried, LinearSolver& linear)
    : contest(shared), scheme(tried), solver(linear), tariff(tried), least(Load::axes(tried.system())), most_(least) {
  contest.work += 25 * tariff.size();
  for (ItemId item = 0; item < scheme.space.items(); ++item) {
    direct.costs.push_back(contest.aim.surcharge(scheme, item));
    if (direct.costs.back() == kInfinite) continue;
    for (const Charge& charge : tariff.of(item)) most_[charge.axis] += charge.amount;
  }
  direct.add({0, costs_along(contest.device_slopes)}, 1);
  least_direct = solver.least(direct, contest.work);
  if (least_direct == kInfinite) return;
  for (std::uint32_t axis = Load::first_link_axis(scheme.system()); axis < least.size(); ++axis) {
    if (most_[axis] == 0) continue;
    Amounts slopes(least.size());
    slopes[axis] = 1;
    link_axes.push_back(axis);
    least[axis] = solver.least({0, costs_along(slopes)}, contest.work);
  }
}

double Trial::floor() {
  const std::vector<double> measures = measure(least);
  return contest.aim.is_within_limits(measures) ? least_direct + contest.aim.weigh(measures) : kInfinite;
}

std::vector<double> Trial::measure(std::span<const double> load, std::span<const double> full_shares) {
  contest.work += 300 * (scheme.system().links.size() + 1);
  return contest.measures.of(scheme, price(scheme, load, ir::Outlook::mean, full_shares));
}

void Trial::offer(Placement placement) {
  contest.work += 1000 + (20 * scheme.space.items());
  contest.offer(judge(scheme, std::move(placement), contest.aim, contest.measures, &tariff));
}

std::vector<double> Trial::costs_along(const Amounts& slopes) {
  contest.work += 2 * tariff.size();
  std::vector<double> costs(direct.costs.size());
  for (ItemId item = 0; item < costs.size(); ++item) {
    if (direct.costs[item] == kInfinite) costs[item] = kInfinite;
    for (const Charge& charge : tariff.of(item)) costs[item] += slopes[charge.axis] * charge.amount;
  }
  return costs;
}

std::vector<std::size_t> Trial::threatened_limits() {
  const std::vector<double> usage = measure(most_);
  std::vector<std::size_t> limits;
  for (std::size_t i = Measures::kFirstLimit; i < usage.size(); ++i) {
    if (usage[i] > kFull && !contest.aim.waived[i]) limits.push_back(i);
  }
  return limits;
}

}  // namespace eplc::placement
