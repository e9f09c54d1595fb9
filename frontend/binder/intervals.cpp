// How two times or two spans of time relate: `a.before(b)`, `a.during(b, 5 sec)`.
#include "frontend/binder/expressions.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

/// A time is a span that ends where it starts.
struct Interval {
  ExprId start;
  ExprId end;
};

Interval interval_of(Binder& b, const Value& value, ir::Span where) {
  if (!value.is_event()) {
    const ExprId time = as_type(b, value, ir::kLong, where, "a time");
    return {time, time};
  }
  const StreamInfo* type = b.use(b.catalog.streams, value.schema);
  const Value* start = type && !value.type.list ? value.find(type->start_timestamp) : nullptr;
  if (!start) refuse(where, "this event has no timestamp", "end its schema with 'starttimestamp field'");
  const Value* end = value.find(type->end_timestamp);
  return {start->id, end ? end->id : start->id};
}

/// The tests of one call. Its further arguments are periods that bound the gaps between the ends.
struct Relation {
  const Invocation& call;
  Binder& b;
  std::vector<ExprId> periods;

  ExprId less(ExprId x, ExprId y) const { return b.test(Function::less, {x, y}); }
  ExprId gap(ExprId from, ExprId to) const { return b.apply(Function::subtract, {to, from}); }
  ExprId within(ExprId value, ExprId low, ExprId high) const {
    return b.all({b.test(Function::greater_equal, {value, b.apply(Function::least, {low, high})}),
                  b.test(Function::less_equal, {value, b.apply(Function::greatest, {low, high})})});
  }
  /// Equal, to within the period at `position` if there is one.
  ExprId near(ExprId x, ExprId y, std::size_t position = 0) const {
    if (periods.empty()) return b.test(Function::equal, {x, y});
    return b.test(Function::less_equal,
                  {b.apply(Function::abs, {gap(x, y)}), periods[std::min(position, periods.size() - 1)]});
  }
  /// A gap that is at most the one period, or lies between the two at `position`.
  ExprId bounded(ExprId length, std::size_t position = 0) const {
    if (periods.empty()) return b.boolean(true);
    if (periods.size() == 1) return b.test(Function::less_equal, {length, periods[0]});
    if (position + 1 >= periods.size()) position = 0;
    return within(length, periods[position], periods[position + 1]);
  }

  ExprId before(Interval x, Interval y) const {
    call.takes(1, 3);
    if (periods.size() == 2) return bounded(gap(x.end, y.start));
    return b.test(Function::greater_equal, {gap(x.end, y.start), periods.empty() ? b.int64(1) : periods[0]});
  }
  ExprId coincides(Interval x, Interval y) const {
    call.takes(1, 3);
    return b.all({near(x.start, y.start, 0), near(x.end, y.end, 1)});
  }
  ExprId during(Interval x, Interval y) const {
    call.takes(periods.size() == 3 ? 5 : 1, 5);
    const ExprId gaps_fit = b.all({bounded(gap(y.start, x.start), 0), bounded(gap(x.end, y.end), 2)});
    return b.all({less(y.start, x.start), periods.size() >= 2 ? gaps_fit : b.all({less(x.end, y.end), gaps_fit})});
  }
  ExprId finishes(Interval x, Interval y) const {
    call.takes(1, 2);
    return b.all({less(y.start, x.start), near(x.end, y.end)});
  }
  ExprId meets(Interval x, Interval y) const {
    call.takes(1, 2);
    return near(x.end, y.start);
  }
  ExprId overlaps(Interval x, Interval y) const {
    call.takes(1, 3);
    return b.all({less(x.start, y.start), less(y.start, x.end), less(x.end, y.end), bounded(gap(y.start, x.end))});
  }
  ExprId starts(Interval x, Interval y) const {
    call.takes(1, 2);
    return b.all({near(x.start, y.start), less(x.end, y.end)});
  }
};

struct IntervalMethod {
  std::string_view name;
  /// The name of the same relation with the sides exchanged.
  std::string_view converse;
  ExprId (Relation::*test)(Interval, Interval) const;
};

constexpr IntervalMethod kIntervalMethods[] = {
    {"before", "after", &Relation::before},    {"coincides", "", &Relation::coincides},
    {"during", "includes", &Relation::during}, {"finishes", "finishedby", &Relation::finishes},
    {"meets", "metby", &Relation::meets},      {"overlaps", "overlappedby", &Relation::overlaps},
    {"starts", "startedby", &Relation::starts}};

/// `between(low, high [, include low, include high])`.
ExprId between(const Invocation& call, ExprId time) {
  Binder& b = call.b;
  call.takes(call.arguments.size() == 3 ? 4 : 2, 4);
  const std::vector<ExprId> bounds{call.argument(0, ir::kLong), call.argument(1, ir::kLong)};
  const auto ordered = [&](ExprId x, ExprId y, std::size_t inclusive) {
    return b.choose(call.arguments.size() == 4 ? call.argument(inclusive, ir::kBoolean) : b.boolean(true),
                    b.test(Function::less_equal, {x, y}), b.test(Function::less, {x, y}));
  };
  return b.all(
      {ordered(b.apply(Function::least, bounds), time, 2), ordered(time, b.apply(Function::greatest, bounds), 3)});
}

}  // namespace

std::optional<ExprId> bind_interval_method(const Invocation& call, const Value& receiver) {
  Binder& b = call.b;
  const std::string name = lower_case(call.name.text);
  if (name == "between") return between(call, interval_of(b, receiver, call.name.where).start);
  for (const IntervalMethod& method : kIntervalMethods) {
    if (name != method.name && name != method.converse) continue;
    call.takes(1, 5);
    const Interval own = interval_of(b, receiver, call.name.where);
    const Interval other = interval_of(b, bind(b, call.scope, call.arguments[0]), call.arguments[0].where);
    Relation relation{call, b};
    for (const ast::Expr& period : call.arguments.subspan(1))
      relation.periods.push_back(period.as<ast::expr::Period>()
                                     ? bind_period(b, call.scope, period)
                                     : bind_as(b, call.scope, period, ir::kLong, "a number of milliseconds"));
    return name == method.name ? (relation.*method.test)(own, other) : (relation.*method.test)(other, own);
  }
  return std::nullopt;
}

}  // namespace eplc::frontend
