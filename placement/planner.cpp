#include "placement/planner.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "placement/advice/remedy.h"
#include "placement/column_links.h"
#include "placement/evidence/weighing.h"
#include "placement/fragments.h"
#include "placement/html/html.h"
#include "placement/load/other_cuts.h"
#include "placement/load/outfit.h"
#include "placement/load/relief.h"
#include "placement/lock/keeping.h"
#include "placement/report/report.h"
#include "placement/stages/scale_out.h"

namespace eplc::placement {
namespace {

Objective objective_of(const Study& study, const PlanRequest& request) {
  return request.objective.value_or(study.system.objective);
}

/// Ranks cannot be compared between graphs, so a goal that ranks takes the first graph that has a plan.
SearchResult choose(Study& study, const PlanRequest& request, Aim& aim) {
  Catalog& catalog = study.catalog;
  aim = Aim::least(catalog.measures, ir::index(objective_of(study, request)));
  if (request.goal.kind == Goal::Kind::cheapest) return search_and_break_ties(catalog, aim, catalog.budget);
  std::ranges::fill(aim.weights, 0);
  aim.goal = request.goal;
  aim.rank_weight = 1;
  SearchResult found;
  for (auto variant = study.variants.begin(); variant != study.variants.end() && !found.found(); ++variant) {
    aim.admits_scheme = [problem = &*variant->problem](const Scheme& scheme) {
      return &scheme.space.problem == problem;
    };
    found = search_and_break_ties(catalog, aim, catalog.budget);
  }
  return found;
}

class Explanation {
 public:
  explicit Explanation(const std::string& headline) : text_(terminal_line(headline)) {}

  /// Each reason is given once, and only so many.
  void add_reason(const std::string& reason) {
    constexpr std::size_t kMostReasons = 5;
    if (reasons_.size() == kMostReasons || !reasons_.insert(reason).second) return;
    add(fmt::format("{}: {}", reasons_.size() == 1 ? "nearest miss" : "also", reason));
  }
  void add(const std::string& line) { text_ += terminal_line("  " + line); }
  void add(const Section& section) { text_ += terminal_text(section); }
  Infeasible finish() const { return {text_.substr(0, text_.size() - 1)}; }

 private:
  std::string text_;
  std::set<std::string> reasons_;
};

Infeasible explain_failure(Study& study, const PlanRequest& request, const Aim& aim, const SearchResult& found) {
  if (study.locked) {
    const auto unlocked = study.after({});
    Aim again;
    const SearchResult afresh = unlocked ? choose(*unlocked, request, again) : SearchResult{};
    if (unlocked && !afresh.found()) return explain_failure(*unlocked, request, again, afresh);
  }
  Explanation explanation(study.locked     ? "the plan of the lock file no longer fits"
                          : found.gap == 0 ? "no plan is feasible"
                                           : "no feasible plan was found");
  if (study.sheds()) explanation.add("this is so even with all shed that the quality curves allow");
  const Diagnosis diagnosis = diagnose(study);
  for (const Objection& objection : diagnosis.objections) explanation.add_reason(objection.reason);
  if (study.locked) {
    explanation.add("another plan does: pass --replan, and see what to flash with 'eplc diff'");
    return explanation.finish();
  }
  const Space& space = study.catalog.spaces.front();
  for (const Remark& remark : kept_off(space, study.catalog.bans_of(space))) explanation.add_reason(remark.text);
  for (const std::vector<Change>& changes : diagnosis.remedies) {
    explanation.add((&changes == diagnosis.remedies.data() ? "smallest change that fits: " : "or: ") +
                    describe(changes));
  }
  if (request.all) explanation.add(alternatives_of(make_report(study, request, aim, found)));
  return explanation.finish();
}

/// Gives the bytes that one device sends on each link in a second.
std::vector<double> note_predictions(const Candidate& candidate, Plan& plan) {
  const Prices prices = prices_of(*candidate.scheme, candidate.placement);
  for (DeviceId id = 0; id < prices.devices.size(); ++id) plan.devices[id].power_mw = prices.devices[id].power_mw();
  std::vector<double> bytes_per_s;
  for (LinkId id = 0; id < prices.links.size(); ++id) {
    plan.links[id].bytes_per_s = bytes_per_s.emplace_back(prices.links[id] ? prices.links[id]->bytes_per_s : 0);
  }
  return bytes_per_s;
}

/// With notes for the report.
std::pair<Plan, std::vector<std::string>> plan_of(const Study& study, const Candidate& candidate) {
  const Scheme& scheme = *candidate.scheme;
  Plan plan = cut_into_fragments(scheme.space.problem, layout_of(scheme, candidate.placement));
  std::vector<std::string> notes = choose_column_links(plan, study.system, note_predictions(candidate, plan));
  outfit_for_load(plan, study.variant_of(scheme), candidate);
  return {std::move(plan), std::move(notes)};
}

void write_reports(Study& study, const PlanRequest& request, const Aim& aim, const SearchResult& found,
                   const Evidence& evidence, std::vector<std::string> notes, Plan& plan) {
  Report report = make_report(study, request, aim, found);
  if (!evidence.empty()) report.chosen = price_plan(found.best, study.catalog.measures, report.objective, evidence);
  report.id = plan.id;
  report.notes = std::move(notes);
  for (LinkReport& link : report.chosen.links) {
    if (const auto& columns = plan.links[link.id].coding.columns)
      link.codec = fmt::format("columns ({})", columns->codec);
  }
  for (const std::string& question : request.why_not)
    report.answers.push_back(why_not(study, report.chosen, report.objective, question));
  report.pareto = pareto_front(study.catalog, found.best);
  report.chosen.shedding = shed_report_of(study, found.best, true);
  std::ranges::move(shedding_notes(found.best), std::back_inserter(report.notes));
  add_remarks(report, study.catalog.bans_of(found.best.scheme->space), plan);
  plan.json = to_json(report);
  plan.summary = to_summary(report);
  if (request.page) plan.html = to_html(plan.json, report.chosen.problem().graph, study.brief.sources);
}

}  // namespace

std::variant<Choice, Infeasible, Refuted> make_plan(Study& study, const PlanRequest& request) {
  Aim aim;
  const SearchResult found = choose(study, request, aim);
  if (!found.found()) {
    const std::unique_ptr<Study> lighter = relieved(study);
    return lighter ? make_plan(*lighter, request) : explain_failure(study, request, aim, found);
  }
  auto [plan, notes] = plan_of(study, found.best);
  const ScaledOut jobs = scale_out(plan, found.best);
  if (jobs.failure) return Infeasible{*jobs.failure, true};
  notes.insert(notes.end(), jobs.notes.begin(), jobs.notes.end());
  Choice choice{std::move(plan), study.variant_of(*found.best.scheme).rewriting};
  // No operator moves to or from a running job.
  for (const Candidate& cut :
       jobs.notes.empty() ? other_cuts_of(found.best, study.catalog.measures) : std::vector<Candidate>())
    choice.plan.alternatives.push_back(plan_of(study, cut).first);
  choice.lock = lock_of(found.best, choice.plan);
  choice.lock.place = request.goal.name();
  choice.lock.objective = to_string(objective_of(study, request));
  choice.lock.rewrites = choice.rewriting.name;
  Evidence evidence = request.examine ? request.examine(choice.plan, choice.rewriting.graph) : Evidence();
  if (auto refuted = refute(evidence, found.best)) return std::move(*refuted);
  // An image that was only built has passed its check, and `compile` reports what `plan` does.
  std::erase_if(evidence, [](const auto& node) { return !node.second.instructions_per_s && !node.second.sent; });
  if (request.reports) write_reports(study, request, aim, found, evidence, std::move(notes), choice.plan);
  return choice;
}

}  // namespace eplc::placement
