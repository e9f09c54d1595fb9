#include "optimizer/bound/rules.h"

namespace eplc::optimizer::bounds {
namespace {

namespace term = ir::term;

/// What follows from starting a term once.
struct Run {
  /// Itself and the terms under it, with those that have stopped in this step and are not yet swept away.
  Limit running = 1;
  Count matches = Count::once(1);
  Limit lifetime_ms = Limit::none();
  /// It is a `not`, which does not keep an `and` alive.
  bool negated = false;
};

struct TermRules {
  const ir::Graph& graph;
  std::vector<Run> children;
  /// The events and timers that can make any term match.
  const Count& occasions;

  Limit given(std::optional<ir::ExprId> expr) const { return expr ? highest(graph, *expr) : Limit::none(); }

  Run operator()(const term::Event&) const { return {}; }
  Run operator()(const term::At&) const { return {}; }
  Run operator()(const term::Interval& timer) const { return {.lifetime_ms = given(timer.period)}; }
  Run operator()(const term::Not&) const { return {.running = children[0].running + 1, .negated = true}; }

  /// Each match starts the child again, so one that matches twice multiplies without end.
  Run operator()(const term::Every&) const {
    if (children[0].matches.ever().value() > 1) return {Limit::none(), Count::unlimited()};
    return {(children[0].running * 2) + 1, occasions};
  }

  Run operator()(const term::FollowedBy& sequence) const {
    const Run& first = children[0];
    const Run& second = children[1];
    const Limit waiting = least(first.matches.within(second.lifetime_ms), given(sequence.limit));
    const Limit started = least(waiting + first.matches.step, first.matches.ever());
    const Count by_start = (first.matches + Count::once(waiting)) * second.matches.ever();
    const Count by_occasion = occasions * started * second.matches.step;
    return {first.running + (started * second.running) + 1,
            least(Count::once(first.matches.ever() * second.matches.ever()), least(by_start, by_occasion)),
            first.lifetime_ms + second.lifetime_ms};
  }

  /// It remembers every match of each child.
  Run operator()(const term::And&) const {
    Run run{.lifetime_ms = 0};
    for (const Run& child : children) {
      run.running = run.running + child.running + child.matches.ever();
      run.matches = run.matches * child.matches.ever();
      if (!child.negated) run.lifetime_ms = most(run.lifetime_ms, child.lifetime_ms);
    }
    return run;
  }

  /// A child that matches for the last time ends it.
  Run operator()(const term::Or&) const {
    const Run& a = children[0];
    const Run& b = children[1];
    const bool once = !a.negated && !b.negated && most(a.matches.ever(), b.matches.ever()).value() <= 1;
    return {a.running + b.running + 1, once ? Count::once(1) : a.matches + b.matches,
            most(a.lifetime_ms, b.lifetime_ms)};
  }

  Run operator()(const term::Until&) const {
    Run run{.running = (children[0].running * 2) + children[0].matches.step + 1};
    if (children.size() > 1) run = {run.running + children[1].running, run.matches, children[1].lifetime_ms};
    return run;
  }

  Run operator()(const term::Guard& guard) const {
    const Run& child = children[0];
    const Limit lifetime = least(child.lifetime_ms, given(guard.within));
    const Limit total = least(child.matches.within(lifetime), given(guard.max_matches));
    return {child.running + 1, least(child.matches, total.known() ? Count::once(total) : Count::unlimited()), lifetime};
  }
};

}  // namespace

WorstCase Flows::Rules::operator()(const ir::Pattern& pattern) const {
  Count occasions = in.inserts;
  for (const ir::Term& term : pattern.terms) {
    if (const auto* timer = std::get_if<term::Interval>(&term.kind))
      occasions = occasions + Count::every(graph, timer->period);
    if (std::holds_alternative<term::At>(term.kind)) occasions = occasions + Count{1, 1, Limit::none(), 1, 1};
  }
  WorstCase worst;
  std::vector<Run> runs;
  for (const ir::Term& term : pattern.terms) {
    TermRules rules{graph, {}, occasions};
    for (const std::uint32_t child : term.children) rules.children.push_back(runs[child]);
    runs.push_back(std::visit(rules, term.kind));
    const auto* every = std::get_if<term::Every>(&term.kind);
    if (every == nullptr || every->distinct.empty()) continue;
    worst.keys = most(worst.keys, keys(least(distinct(every->distinct), occasions.within(rules.given(every->expiry)))));
  }
  worst.rows = rows(runs.back().running);
  worst.out.inserts = least(runs.back().matches, (occasions + Count::once(1)) * worst.rows);
  return worst;
}

}  // namespace eplc::optimizer::bounds
