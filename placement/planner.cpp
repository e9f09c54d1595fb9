#include "placement/planner.h"

#include "placement/fragments.h"
#include "placement/report/report.h"
#include "placement/search/search.h"

namespace eplc::placement {

std::variant<Plan, Infeasible> make_plan(const Problem& problem, const PlanRequest& request) {
  const SearchResult found = search(problem, request.goal);
  Report report = make_report(problem, found, request.goal, request.all);
  if (found.candidates.front().objection) return Infeasible{explain_failure(report)};
  Plan plan = cut_into_fragments(problem, found.candidates.front());
  report.id = plan.id;
  plan.json = to_json(report);
  plan.html = to_html(report);
  plan.summary = to_summary(report);
  return plan;
}

}  // namespace eplc::placement
