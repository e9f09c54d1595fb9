// The statistics views, which are aggregates with fixed column names: `#size`, `#uni`, `#weighted_avg`, `#correl` and
// `#linest`.
#include <limits>

#include "frontend/binder/input.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

using Aggregate = ir::AggregateFunction;

/// Computes the figures of one view. Those of too few rows are NaN, as in Esper.
class Figures {
 public:
  Figures(Binder& b, ir::Aggregate& aggregate) : b_(b), aggregate_(aggregate) {}

  std::vector<Member> members;

  void size() { add("size", result({Aggregate::count}, ir::kLong)); }

  void uni(ExprId x) {
    const ExprId count = result({Aggregate::count, {x}}, ir::kLong);
    const Spread spread = spread_of(x, count);
    add("datapoints", count);
    add("total", sum(x));
    add("stddev", spread.of_sample);
    add("stddevpa", spread.of_population);
    add("variance", spread.variance);
    add("average", spread.average);
  }

  void weighted_average(ExprId x, ExprId weight) {
    aggregate_filter_ = b_.all({b_.is_present(x), b_.is_present(weight)});
    add("average", over(sum(times(x, weight)), sum(weight)));
  }

  void regression(ExprId x, ExprId y, bool correlation) {
    aggregate_filter_ = b_.all({b_.is_present(x), b_.is_present(y)});
    const ExprId count = result({Aggregate::count}, ir::kLong);
    const ExprId n = b_.cast(count, ir::kDouble);
    const auto moment = [&](ExprId u, ExprId v) { return minus(sum(times(u, v)), over(times(sum(u), sum(v)), n)); };
    if (correlation)
      return add("correlation", over(moment(x, y), b_.apply(Function::sqrt, {times(moment(x, x), moment(y, y))})));
    const ExprId slope = over(moment(x, y), moment(x, x));
    add("slope", slope);
    add("YIntercept", over(minus(sum(y), times(slope, sum(x))), n));
    axis("X", x, count);
    axis("Y", y, count);
    add("dataPoints", count);
    add("n", count);
    add("sumX", sum(x));
    add("sumXSq", sum(times(x, x)));
    add("sumXY", sum(times(x, y)));
    add("sumY", sum(y));
    add("sumYSq", sum(times(y, y)));
  }

  void add(std::string name, ExprId value) { members.push_back({std::move(name), plain(b_, value), b_.here}); }

  ExprId result(ir::AggregateCall call, ir::Type type) {
    if (!call.ever) call.filter = aggregate_filter_;
    aggregate_.results.push_back({b_.column("figure", type), std::move(call)});
    return b_.ref(aggregate_.results.back().column);
  }

 private:
  struct Spread {
    ExprId average;
    ExprId of_sample;
    ExprId of_population;
    ExprId variance;
  };

  Spread spread_of(ExprId x, ExprId count) {
    const ExprId n = b_.cast(count, ir::kDouble);
    const ExprId deviation = or_nan(result({Aggregate::stddev, {x}}, ir::kDouble));
    const ExprId variance = times(deviation, deviation);
    const ExprId squares = b_.choose(b_.test(Function::equal, {count, b_.int64(1)}), b_.float64(0),
                                     times(variance, minus(n, b_.float64(1))));
    return {over(sum(x), n), deviation, b_.apply(Function::sqrt, {over(squares, n)}), variance};
  }

  void axis(const std::string& name, ExprId x, ExprId count) {
    const Spread spread = spread_of(x, count);
    add(name + "Average", spread.average);
    add(name + "StandardDeviationPop", spread.of_population);
    add(name + "StandardDeviationSample", spread.of_sample);
    add(name + "Sum", sum(x));
    add(name + "Variance", spread.variance);
  }

  ExprId sum(ExprId x) {
    const auto [known, is_new] = sums_.try_emplace(x);
    if (is_new)
      known->second = b_.apply(Function::coalesce, {result({Aggregate::sum, {x}}, ir::kDouble), b_.float64(0)});
    return known->second;
  }
  ExprId or_nan(ExprId x) {
    return b_.apply(Function::coalesce, {x, b_.float64(std::numeric_limits<double>::quiet_NaN())});
  }
  ExprId times(ExprId x, ExprId y) { return b_.apply(Function::multiply, {x, y}); }
  ExprId over(ExprId x, ExprId y) { return b_.apply(Function::divide, {x, y}); }
  ExprId minus(ExprId x, ExprId y) { return b_.apply(Function::subtract, {x, y}); }

  Binder& b_;
  ir::Aggregate& aggregate_;
  std::optional<ExprId> aggregate_filter_;
  std::map<ExprId, ExprId> sums_;
};

}  // namespace

bool is_summary(std::string_view view) {
  return is_one_of(lower_case(view), {"size", "uni", "weighted_avg", "correl", "linest"});
}

void bind_summary(Binder& b, const ast::View& view, Arguments group_by, Input& input) {
  const std::string word = lower_case(view.name.text);
  const Scope scope{{input.row}};
  const Invocation call{b, scope, view.name, view.arguments};
  const std::size_t operands = word == "size" ? 0 : word == "uni" ? 1 : 2;
  call.takes(operands, SIZE_MAX);
  Summary summary;
  Figures figures(b, summary.aggregate);
  const auto operand = [&](std::size_t i) { return call.argument(i, ir::kDouble); };
  if (word == "size") figures.size();
  if (word == "uni") figures.uni(operand(0));
  if (word == "weighted_avg") figures.weighted_average(operand(0), operand(1));
  if (word == "correl" || word == "linest") figures.regression(operand(0), operand(1), word == "correl");
  // Further arguments, and the keys of a `groupwin`, come along under their own names.
  for (const ast::Expr& e : call.arguments.subspan(operands)) {
    const ExprId value = bind_ordered(b, scope, e, call.role());
    figures.add(ast::spell(e),
                figures.result({.function = Aggregate::last, .arguments = {value}, .ever = true}, b.type(value)));
  }
  for (const ast::Expr& e : group_by) {
    const std::string name = ast::spell(e);
    figures.members.push_back({name, copy(b, bind(b, scope, e), name, summary.aggregate.keys), e.where});
  }
  check_distinct_names(figures.members);
  input.row.value = copy_row(b, event(b, std::move(figures.members)), summary.figures);
  for (const ast::Expr& e : group_by) summary.keys.push_back(input.row.value.find(ast::spell(e))->id);
  input.summary = std::move(summary);
}

void store_rows(Binder& b, Input& input) {
  if (input.summary) {
    input.summary->latest = keep_all(b);
    input.summary->latest->retention.emplace_back(ir::KeepUnique{input.summary->keys});
  } else if (!input.window) {
    input.window = keep_all(b);
  }
}

}  // namespace eplc::frontend
