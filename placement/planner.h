#pragma once

#include <string>
#include <variant>

#include "placement/model/problem.h"
#include "placement/plan.h"
#include "placement/search/goal.h"

namespace eplc::placement {

struct PlanRequest {
  Goal goal;
  /// The report lists every candidate that was tried, and not just the notable ones.
  bool all = false;
};

/// Why nothing fits, for a person.
struct Infeasible {
  std::string explanation;
};

std::variant<Plan, Infeasible> make_plan(const Problem& problem, const PlanRequest& request);

}  // namespace eplc::placement
