#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "placement/advice/pareto.h"
#include "placement/advice/why_not.h"
#include "placement/plan.h"
#include "placement/report/priced_plan.h"
#include "placement/report/terminal.h"
#include "placement/request.h"
#include "placement/search/search.h"
#include "placement/study.h"

// What the planner has to say, as data, and its printers.
namespace eplc::placement {

/// Something that holds of some operators of the chosen graph.
struct Remark {
  std::vector<std::size_t> operators;
  std::string text;
};

struct Report {
  const Study& study;
  const PlanRequest& request;
  Objective objective = Objective::battery;
  std::uint64_t id = 0;
  /// Of those that were priced one by one, which with `exhaustive` are all.
  std::size_t candidates = 0;
  std::size_t feasible = 0;
  bool exhaustive = false;
  double gap = 0;
  bool used_cbc = false;

  PricedPlan chosen;
  /// Every source sends its rows raw, batched as cheaply as the latency limits allow.
  PricedPlan baseline;
  std::vector<PricedPlan> alternatives;
  std::vector<ParetoPoint> pareto;
  std::vector<Answer> answers;

  /// Operators that cannot be parted; that some node cannot run; and whose last bits depend on their node's libm.
  std::vector<Remark> together;
  std::vector<Remark> kept_off;
  std::vector<Remark> transcendental;
  /// Some traffic of the chosen plan rests on an assumed selectivity or size.
  bool assumes_traffic = false;
  /// By the name of each node that runs on Flink.
  std::map<std::string, const Job*> jobs;
  /// Sentences, among them the remarks.
  std::vector<std::string> notes;

  const std::string& rewrites_of(const Candidate& candidate) const {
    return study.variant_of(*candidate.scheme).rewriting.name;
  }
};

/// Of the chosen plan, its baseline and its alternatives.
Report make_report(Study& study, const PlanRequest& request, const Aim& aim, const SearchResult& found);

/// Fills in the remarks and the notes.
void add_remarks(Report& report, const Bans& bans, const Plan& plan);
/// Why each operator that some node cannot run is kept off it.
std::vector<Remark> kept_off(const Space& space, const Bans& bans);

std::string to_json(const Report& report);
std::string to_summary(const Report& report);
Section alternatives_of(const Report& report);

}  // namespace eplc::placement
