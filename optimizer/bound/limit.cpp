#include "optimizer/bound/limit.h"

#include <algorithm>

#include "optimizer/value_range.h"

namespace eplc::optimizer::bounds {

Limit Limit::wanting(std::string declaration) {
  Limit limit = none();
  limit.wants_.insert(std::move(declaration));
  return limit;
}

Limit Limit::both(const Limit& a, const Limit& b, double value) {
  Limit limit = value;
  const auto hopeless = [](const Limit& one) { return !one.known() && one.wants_.empty(); };
  if (hopeless(a) || hopeless(b)) return limit;
  limit.wants_ = a.wants_;
  limit.wants_.insert(b.wants_.begin(), b.wants_.end());
  return limit;
}

Limit least(const Limit& a, const Limit& b) {
  if (a.known() || b.known()) return a.value_ <= b.value_ ? a : b;
  return a.wants_.empty() ? b : a;
}

Limit highest(const ir::Graph& graph, ir::ExprId expr) {
  // An int that is cast to a long is not thereby small.
  const auto range = range_of(graph, expr);
  if (!range || (range->low != range->high && range->high >= INT32_MAX)) return Limit::none();
  return static_cast<double>(std::max<std::int64_t>(range->high, 0));
}

Count Count::every(const ir::Graph& graph, ir::ExprId period) {
  const auto range = range_of(graph, period);
  const auto shortest_ms = static_cast<double>(std::max<std::int64_t>(range ? range->low : 1, 1));
  return {1, 1, Limit::none(), 1, 1000 / shortest_ms};
}

Limit Count::within(const Limit& milliseconds) const {
  const Limit total = burst + (per_second * milliseconds * 0.001);
  // A product that should be whole may come out a hair above or below.
  return total.known() ? Limit(std::ceil(total.value() - 1e-6)) : total;
}

Count operator+(const Count& a, const Count& b) {
  return {a.delivery + b.delivery, a.step + b.step, a.interval + b.interval, a.burst + b.burst,
          a.per_second + b.per_second};
}

Count operator*(const Count& a, const Limit& times) {
  return {a.delivery * times, a.step * times, a.interval * times, a.burst * times, a.per_second * times};
}

Count least(const Count& a, const Count& b) {
  // A burst holds only with its own rate.
  const auto in_a_second = [](const Count& count) { return count.burst + count.per_second; };
  const bool a_is_slower = in_a_second(a).known() && in_a_second(b).known()
                               ? a.per_second.value() <= b.per_second.value()
                               : !in_a_second(b).known();
  const Count& slower = a_is_slower ? a : b;
  return {least(a.delivery, b.delivery), least(a.step, b.step), least(a.interval, b.interval), slower.burst,
          slower.per_second};
}

}  // namespace eplc::optimizer::bounds
