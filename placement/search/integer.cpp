#include "placement/search/integer.h"

#include <algorithm>

#include "placement/search/cbc.h"

namespace eplc::placement {
namespace {

using Row = IntegerProgram::Row;

/// The ceiling in CBC's units: far above its tolerances.
constexpr double kCeilingUnits = 1e5;
/// For each row and variable: of setting out, and of one iteration of the simplex method.
constexpr Work kSetUpWork = 5000;
constexpr Work kIterationWork = 15;

class Writer {
 public:
  explicit Writer(const Encoding& encoding) : encoding_(encoding) {
    for (Literal literal = 0; literal < encoding.literals; ++literal)
      program.variables.push_back({0, literal < encoding.positions});
    program.rows.push_back({{{MinCut::kTrue, -1}}, -1});
    program.rows.push_back({{{MinCut::kFalse, 1}}, 0});
    for (const auto& [when, then] : encoding.implications) program.rows.push_back({{{when, 1}, {then, -1}}, 0});
  }

  void minimise(const Form& form, double scale) {
    for (const auto& [variable, cost] : row_of(form, scale).terms) program.variables[variable].cost += cost;
    for (ItemId item = 0; item < form.costs.size(); ++item) {
      if (form.costs[item] == kInfinite) program.rows.push_back(sum_of({item}, 0));
    }
  }

  void keep_to_zero(const Form& form, double scale) { program.rows.push_back(row_of(form, scale)); }

  /// One more variable says which of the two conditions is met.
  void keep(const Rule& rule) {
    const std::size_t second = program.variables.size();
    program.variables.push_back({0, true});
    const auto add = [&](const std::vector<ItemId>& tolls, double most, double if_second) {
      program.rows.emplace_back(sum_of(tolls, most)).terms.emplace_back(second, -if_second);
    };
    for (const ItemId toll : rule.breaks_first) add({toll}, 0, 1);
    for (const std::vector<ItemId>& rivals : rule.rivals) add(rivals, 1, static_cast<double>(rivals.size() - 1));
    for (const ItemId toll : rule.breaks_second.value_or(std::vector<ItemId>{})) add({toll}, 1, -1);
    if (!rule.breaks_second) add({}, 0, -1);
  }

  IntegerProgram program;

 private:
  void add_term(Row& row, ItemId item, double factor) const {
    row.terms.emplace_back(encoding_.items[item].when, factor);
    row.terms.emplace_back(encoding_.items[item].unless, -factor);
  }

  Row sum_of(const std::vector<ItemId>& items, double most) const {
    Row row{.most = most};
    for (const ItemId item : items) add_term(row, item, 1);
    return row;
  }

  Row row_of(const Form& form, double scale) const {
    Row row{{{MinCut::kTrue, form.constant * scale}}};
    for (ItemId item = 0; item < form.costs.size(); ++item) {
      if (form.costs[item] > 0 && form.costs[item] < kInfinite) add_term(row, item, form.costs[item] * scale);
    }
    return row;
  }

  const Encoding& encoding_;
};

}  // namespace

double solve_as_integer_program(Trial& trial, const Relaxation& relaxation, double tolerance, Work until) {
  constexpr double kLimitUnits = 1000;
  constexpr Work kIterationsPerNode = 20;
  Contest& contest = trial.contest;
  const Encoding& encoding = trial.solver.encoding();
  const double typical = contest.best.value < kInfinite ? contest.best.value : relaxation.bound;
  const double scale = typical > 0 ? kCeilingUnits / typical : 1;
  Writer writer(encoding);
  writer.minimise(relaxation.objective, scale);
  for (const Form& excess : relaxation.excesses) writer.keep_to_zero(excess, kLimitUnits);
  for (const Rule& rule : trial.scheme.space.rules) writer.keep(rule);

  const Work size = writer.program.variables.size() + writer.program.rows.size() + 1000;
  contest.work += kSetUpWork * size;
  const Work nodes = (until - std::min(until, contest.work)) / (kIterationWork * kIterationsPerNode * size);
  const double gap = std::max(tolerance / 2, 1e-9) * kCeilingUnits;
  const IntegerSolution solution =
      solve_with_cbc(writer.program, gap, static_cast<int>(std::clamp<Work>(nodes / 4, 1, 100'000)));
  contest.work += kIterationWork * size * solution.iterations;
  if (!solution.values.empty())
    trial.offer(encoding.placement([&](Literal literal) { return solution.values[literal] > 0.5; }));
  return solution.bound / scale;
}

}  // namespace eplc::placement
