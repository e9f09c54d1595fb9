#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "placement/evidence/evidence.h"
#include "placement/report/shed_report.h"
#include "placement/search/aim.h"

namespace eplc::placement {

struct NodeReport {
  DevicePrice price;
  Interval power_mw;
  std::optional<Interval> battery_s;
  Footprint memory;
  /// On a sample: its instructions in an emulator, and what it sends.
  bool emulated = false;
  bool traffic_counted = false;
};

struct LinkReport {
  LinkId id = 0;
  LinkUse use;
  LinkPrice price;
  /// `none` if the link is priced as another protocol.
  std::string codec;
  /// The operators whose rows it carries, and those of them that do not wait for its batch.
  std::vector<std::size_t> carries;
  std::vector<std::size_t> urgent;
};

/// Over all devices of all nodes.
struct Totals {
  double battery_mw = 0;
  double power_mw = 0;
  /// Of the slowest output, and the mean over all.
  std::int64_t latency_ms = 0;
  double mean_latency_ms = 0;
  double bytes_per_s = 0;
  double money_per_month = 0;
};

/// A candidate as a report shows it. Operators are numbered from 1, in the order of their graph.
struct PricedPlan {
  Candidate candidate;
  std::vector<NodeReport> nodes;
  /// Those that carry rows.
  std::vector<LinkReport> links;
  Totals totals;
  /// The measure of the objective.
  Interval objective;
  bool feasible = true;
  /// It and the chosen plan are within each other's error.
  bool tie = false;
  /// Why it is not the plan; empty if it is.
  std::string rejected;
  ShedReport shedding;

  const Problem& problem() const { return candidate.scheme->space.problem; }
  DeviceId device_of(ir::NodeId id) const { return candidate.placement[problem().unit_of[id]]; }
};

inline std::size_t number_of(ir::NodeId id) { return ir::index(id) + 1; }

PricedPlan price_plan(const Candidate& candidate, const Measures& measures, Objective objective,
                      const Evidence& evidence = {});
Totals totals_of(const Scheme& scheme, const Prices& prices);

/// `takes 2.1 mW more from batteries`; nothing if it is no worse by that objective, nor by those that break its ties.
std::optional<std::string> how_much_worse(const Totals& plan, const Totals& best, Objective objective);

/// `1-4, 7`.
std::string ranges(const std::vector<std::size_t>& numbers);
/// `watch 1-4; cloud 5`.
std::string describe_layout(const Candidate& candidate);

}  // namespace eplc::placement
