#pragma once

#include <optional>
#include <span>
#include <vector>

#include "placement/search/aim.h"
#include "placement/search/linear.h"

namespace eplc::placement {

/// What all the schemes of one search share.
struct Contest {
  const Measures& measures;
  const Aim& aim;
  /// What the aim makes of one more on each of the devices' own axes of the load, in which it is linear.
  Amounts device_slopes;
  /// Its value is infinite until something feasible is found.
  Candidate best;
  /// A few others that were judged on the way.
  std::vector<Candidate> seen;
  Work work = 0;

  /// Nothing at or above this is worth finding.
  double ceiling() const { return best.value * (1 - 1e-11); }
  void offer(Candidate candidate);
};

/// One scheme in a contest. A placement's value is `direct`, which is linear, plus that of the load on the links.
class Trial {
 public:
  Trial(Contest& shared, const Scheme& tried, LinearSolver& linear);

  /// No placement of the scheme has a lower value.
  double floor();
  std::vector<double> measure(std::span<const double> load, std::span<const double> full_shares = {});
  /// Judges it, and offers it to the contest.
  void offer(Placement placement);
  /// The cost of each item, where each axis has that slope; infinite if the item is ruled out.
  std::vector<double> costs_along(const Amounts& slopes);
  /// The limits that some placement may break.
  std::vector<std::size_t> threatened_limits();

  Contest& contest;
  const Scheme& scheme;
  LinearSolver& solver;
  const Tariff tariff;
  Form direct;
  double least_direct = 0;
  /// The axes of links on which any item has a charge.
  std::vector<std::uint32_t> link_axes;
  /// The least that each of those can be; the others are zero.
  Amounts least;

 private:
  Amounts most_;
};

}  // namespace eplc::placement
