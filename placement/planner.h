#pragma once

#include <string>
#include <variant>

#include "placement/plan.h"
#include "placement/request.h"
#include "placement/study.h"

namespace eplc::placement {

struct Choice {
  Plan plan;
  /// The graph that it places: one of the study's brief.
  const Rewriting& rewriting;
  Lock lock;
};

/// Why nothing fits and what would help, for a person.
struct Infeasible {
  std::string explanation;
  /// All would fit, but for what Flink runs at parallelism 1.
  bool is_of_job = false;
};

/// Throws `BadQuestion` if one of the request's `why_not` makes no sense.
std::variant<Choice, Infeasible, Refuted> make_plan(Study& study, const PlanRequest& request);

}  // namespace eplc::placement
