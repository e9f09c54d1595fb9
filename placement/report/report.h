#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "placement/model/cost.h"
#include "placement/model/problem.h"
#include "placement/search/goal.h"
#include "placement/search/search.h"

// What the planner has to say, as data, and its three printers.
namespace eplc::placement {

struct OperatorInfo {
  /// From 1, in the order of execution.
  std::size_t id = 0;
  std::string kind;
  /// `steps.epl:4`, and the text of that line.
  std::string source;
  std::string line;
};

struct NodeReport {
  Price price;
  Interval power_mw;
  std::optional<Interval> battery_s;
  std::uint64_t ram_bytes = 0;
};

struct LinkReport {
  std::string from;
  std::string to;
  LinkType type = LinkType::ethernet;
  std::int64_t batch_ms = 0;
  Price price;
  /// The operators whose rows it carries.
  std::vector<std::size_t> carries;
};

struct OutputReport {
  std::string name;
  std::string node;
  std::int64_t latency_ms = 0;
  double max_latency_s = 0;
};

struct PricedPlan {
  /// The device of each operator.
  std::vector<DeviceId> devices;
  std::vector<NodeReport> nodes;
  /// Those that carry rows.
  std::vector<LinkReport> links;
  std::vector<OutputReport> outputs;
  bool feasible = true;
  /// Why it is not the plan; empty if it is.
  std::string rejected;
};

/// Something that holds of some operators.
struct Remark {
  std::vector<std::size_t> operators;
  std::string text;
};

struct Report {
  const System& system;
  std::uint64_t id = 0;
  std::string goal;
  std::size_t candidates = 0;
  std::size_t feasible = 0;
  bool exhaustive = false;
  double gap = 0;

  std::vector<OperatorInfo> operators;
  /// The best candidate, even if it is not feasible.
  PricedPlan chosen;
  /// Every source sends its rows raw, batched as cheaply as the latency limits allow.
  PricedPlan baseline;
  std::vector<PricedPlan> alternatives;
  bool lists_all = false;

  /// Operators that cannot be parted; that some node cannot run; and whose last bits depend on their node's libm.
  std::vector<Remark> together;
  std::vector<Remark> kept_off;
  std::vector<Remark> transcendental;
  /// Declared streams that take no events from outside, because statements feed them.
  std::vector<std::string> inner_streams;
  /// Some traffic of the chosen plan rests on an assumed selectivity or size.
  bool assumes_traffic = false;
};

Report make_report(const Problem& problem, const SearchResult& found, Goal goal, bool all);

std::string to_json(const Report& report);
std::string to_html(const Report& report);
std::string to_summary(const Report& report);
/// For a report whose best candidate is not feasible.
std::string explain_failure(const Report& report);

}  // namespace eplc::placement
