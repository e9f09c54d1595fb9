#include <algorithm>

#include "ir/walk.h"
#include "optimizer/bound/rules.h"

namespace eplc::optimizer::bounds {
namespace {

/// The ways through an automaton that never go back, and the steps that do.
struct Paths {
  Limit prefixes;
  int loops = 0;
};

Paths paths_of(const ir::Match& match) {
  Paths paths;
  std::vector<Limit> reaching(match.states.size());
  for (const std::uint32_t start : match.starts) reaching[start] = reaching[start] + 1;
  for (std::uint32_t state = 0; state < match.states.size(); ++state) {
    paths.prefixes = paths.prefixes + reaching[state];
    for (const std::uint32_t next : match.states[state].next) {
      if (next <= state) ++paths.loops;
      if (next > state) reaching[next] = reaching[next] + reaching[state];
    }
  }
  return paths;
}

/// Two partial matches in one state then have the same future, and only the earlier can be reported.
bool earliest_wins(const ir::Graph& graph, const ir::Match& match) {
  if (match.skip != ir::Match::Skip::past_last_row || match.all_matches || match.interval || match.serial) return false;
  return std::ranges::none_of(match.variables, [&](const ir::MatchVariable& variable) {
    const ir::ColumnSet read = variable.define ? ir::columns_read(graph, *variable.define) : ir::ColumnSet{};
    return std::ranges::any_of(match.registers, [&](ir::ColumnId column) { return read.contains(column); });
  });
}

}  // namespace

/// A partial match is a way through the automaton over the last rows. Without loops there are only so many; with
/// them, each loop multiplies the ways by the rows that a match can span.
WorstCase Flows::Rules::operator()(const ir::Match& match) const {
  const Paths paths = paths_of(match);
  Limit partials = paths.prefixes;
  for (int loop = 0; loop < paths.loops; ++loop) partials = partials * (match.serial ? in.live + 1 : Limit::none());
  if (earliest_wins(graph, match)) partials = least(partials, static_cast<double>(match.states.size()));
  const Count ending = in.inserts * rows(partials);
  if (match.interval) partials = most(partials, ending.within(highest(graph, *match.interval)));

  WorstCase worst{.rows = rows(partials), .keys = keys(distinct(match.partition_by))};
  const bool one_each = !match.all_matches && !match.interval && match.skip == ir::Match::Skip::past_last_row;
  worst.out.inserts = one_each ? in.inserts : ending + Count::once(match.interval ? worst.rows * worst.keys : 0);
  worst.out.deliveries = worst.out.inserts;
  return worst;
}

}  // namespace eplc::optimizer::bounds
