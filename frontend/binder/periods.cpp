// Periods, counts and crontabs.
#include <array>
#include <cmath>

#include "frontend/binder/expressions.h"
#include "frontend/input_limits.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

using ast::TimeUnit;

double milliseconds_in(TimeUnit unit, ir::Span where) {
  if (unit == TimeUnit::year || unit == TimeUnit::month) {
    unsupported(where, "months and years here, since their length varies", "write the period in days");
  }
  constexpr std::array kFromWeeks{604'800'000.0, 86'400'000.0, 3'600'000.0, 60'000.0, 1000.0, 1.0, 0.001};
  return kFromWeeks.at(ir::index(unit) - ir::index(TimeUnit::week));
}

ExprId scaled(Binder& b, const Scope& scope, const ast::Expr& amount, double factor) {
  const ExprId value = as_number(b, bind(b, scope, amount), amount.where, "a period");
  if (const auto known = b.constant_number(value)) {
    if (std::abs(*known * factor) > limit::kPeriod)
      refuse(amount.where, "this period is longer than 3,000 years", "a bare number counts seconds");
    return b.int64(std::llround(*known * factor));
  }
  if (ir::is_integer(b.type(value)) && factor >= 1) {
    return b.apply(Function::multiply, {b.cast(value, ir::kLong), b.int64(static_cast<std::int64_t>(factor))});
  }
  return b.call(Function::round, {b.apply(Function::multiply, {b.cast(value, ir::kDouble), b.float64(factor)})},
                ir::kLong);
}

ExprId positive(Binder& b, ExprId value, const ast::Expr& e, std::string_view role, std::string_view least) {
  if (b.constant<std::monostate>(value) || b.constant<std::int64_t>(value).value_or(1) <= 0) {
    refuse(e.where, fmt::format("{} must be at least {}", role, least), "write a larger one");
  }
  return value;
}

struct CronField {
  std::string_view name;
  int least;
  int most;
};

std::uint64_t cron_bits(Binder& b, const std::vector<ast::CronRange>& ranges, CronField field) {
  const auto value = [&](const ast::Expr& e, int least) { return bind_constant(b, e, least, field.most, field.name); };
  std::uint64_t bits = 0;
  for (const ast::CronRange& range : ranges) {
    if (range.last && field.most != 31)
      unsupported(range.where, "this use of 'last' in a crontab", "it stands only for the last day of the month");
    if (!range.last && !range.low && !range.step) return ~std::uint64_t{0};
    const std::int64_t low = range.low ? value(*range.low, field.least) : 0;
    const std::int64_t high = range.high ? value(*range.high, static_cast<int>(low)) : range.step ? field.most : low;
    const std::int64_t step = range.step ? value(*range.step, 1) : 1;
    for (std::int64_t n = low; n <= high; n += step) {
      if (n >= field.least || range.last) bits |= std::uint64_t{1} << n;
    }
  }
  return bits;
}

}  // namespace

ExprId bind_period(Binder& b, const Scope& scope, const ast::Expr& e) {
  const auto* period = e.as<ast::expr::Period>();
  if (!period) return scaled(b, scope, e, 1000);
  std::int64_t known = 0;
  std::optional<ExprId> unknown;
  for (std::size_t i = 0; i < e.operands.size(); ++i) {
    const ExprId part = scaled(b, scope, e.operands[i], milliseconds_in(period->units[i], e.where));
    if (const auto value = b.constant<std::int64_t>(part)) {
      known += *value;
    } else {
      unknown = unknown ? b.apply(Function::add, {*unknown, part}) : part;
    }
  }
  if (!unknown) return b.int64(known);
  return known == 0 ? *unknown : b.apply(Function::add, {*unknown, b.int64(known)});
}

ExprId bind_duration(Binder& b, const Scope& scope, const ast::Expr& e, std::string_view role) {
  return positive(b, bind_period(b, scope, e), e, role, "1 msec");
}

ExprId bind_count(Binder& b, const Scope& scope, const ast::Expr& e, std::string_view role) {
  const Value count = bind(b, scope, e);
  if (!count.is_integer()) {
    refuse(e.where,
           fmt::format("{} must be a whole number, but this is {}", role,
                       e.as<ast::expr::Period>() ? "a period" : describe(count)),
           "for a period, use a time window");
  }
  return positive(b, b.cast(count.id, ir::kLong), e, role, "1");
}

ExprId zero_if_null(Binder& b, ExprId amount) {
  return b.constant<std::int64_t>(amount) ? amount : b.apply(Function::coalesce, {amount, b.int64(0)});
}

ir::Crontab bind_crontab(Binder& b, const ast::Crontab& crontab) {
  const auto& fields = crontab.fields;
  const auto is_utc = [&](const std::vector<ast::CronRange>& zone) {
    return zone[0].low && is_one_of(b.constant<std::string>(bind(b, {}, *zone[0].low).id).value_or(""), {"UTC", "GMT"});
  };
  if (fields.size() > 7 || (fields.size() == 7 && !is_utc(fields[6])))
    unsupported(crontab.where, "a time zone or milliseconds in a crontab", "times are in UTC");
  if (fields.size() < 5) {
    refuse(crontab.where, "a crontab has five or six fields",
           "minutes, hours, days, months, weekdays, and perhaps seconds");
  }
  return {.seconds = fields.size() > 5 ? cron_bits(b, fields[5], {"a second", 0, 59}) : 1,
          .minutes = cron_bits(b, fields[0], {"a minute", 0, 59}),
          .hours = static_cast<std::uint32_t>(cron_bits(b, fields[1], {"an hour", 0, 23})),
          .days = static_cast<std::uint32_t>(cron_bits(b, fields[2], {"a day of the month", 1, 31})),
          .months = static_cast<std::uint32_t>(cron_bits(b, fields[3], {"a month", 1, 12})),
          .weekdays = static_cast<std::uint32_t>(cron_bits(b, fields[4], {"a weekday", 0, 6}))};
}

}  // namespace eplc::frontend
