// `timer:schedule`, as a `timer:interval` that waits until the next time on a grid.
#include <charconv>
#include <cmath>

#include "frontend/binder/input.h"
#include "frontend/input_limits.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

struct ScheduleParts {
  std::optional<ExprId> date;
  std::optional<ExprId> period;
  /// Absent if there is no end.
  std::optional<std::int64_t> repetitions = 1;
  bool names_repetitions = false;
};

[[noreturn]] void bad_iso(ir::Span where) {
  refuse(where, "this is not an ISO 8601 schedule of weeks or less", "for example 'R3/2030-01-01T00:00:00Z/PT10S'");
}

/// `P1DT30M`, without its `P`, in milliseconds.
std::int64_t iso_period(std::string_view text, ir::Span where) {
  std::map<char, double> units{{'W', 604'800'000}, {'D', 86'400'000}};
  double total = 0;
  while (!text.empty()) {
    if (text.front() == 'T') {
      units = {{'H', 3'600'000}, {'M', 60'000}, {'S', 1000}};
      text.remove_prefix(1);
      continue;
    }
    double amount = 0;
    const auto digits =
        static_cast<std::size_t>(std::from_chars(text.data(), text.data() + text.size(), amount).ptr - text.data());
    if (digits == 0 || digits == text.size() || !units.contains(text[digits])) bad_iso(where);
    total += amount * units[text[digits]];
    text.remove_prefix(digits + 1);
  }
  if (std::isnan(total) || total < 1 || total > limit::kPeriod) bad_iso(where);
  return std::llround(total);
}

ExprId iso_date(Binder& b, ExprId text) { return b.call(Function::date_parse, {text, b.string("iso")}, ir::kLong); }

/// `R3/date/period`, of which any part may be missing.
ScheduleParts iso_parts(Binder& b, std::string_view text, ir::Span where) {
  ScheduleParts parts;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find('/'));
    text.remove_prefix(std::min(text.size(), part.size() + 1));
    parts.names_repetitions |= part.starts_with('R');
    if (part == "R") {
      parts.repetitions.reset();
    } else if (part.starts_with('R')) {
      if (std::from_chars(part.data() + 1, part.data() + part.size(), parts.repetitions.emplace()).ptr !=
          part.data() + part.size())
        bad_iso(where);
    } else if (part.starts_with('P')) {
      parts.period = b.int64(iso_period(part.substr(1), where));
    } else {
      parts.date = iso_date(b, b.string(std::string(part)));
    }
  }
  return parts;
}

void add_argument(Binder& b, const Scope& scope, const ast::Expr& argument, ScheduleParts& parts) {
  constexpr std::int64_t kMostRepetitions = 1'000'000'000;
  const auto* named = argument.operands.size() == 1 ? argument.as<ast::expr::Named>() : nullptr;
  const std::string name = named ? lower_case(named->name.text) : "iso";
  const ast::Expr& e = named ? argument.operands[0] : argument;
  if (name == "iso") {
    const auto text = b.constant<std::string>(bind(b, scope, e).id);
    if (!text) bad_iso(e.where);
    parts = iso_parts(b, *text, e.where);
  } else if (name == "date") {
    const Value date = bind(b, scope, e);
    parts.date = date.is(ir::kString) ? iso_date(b, date.id) : as_type(b, date, ir::kLong, e.where, "a date");
  } else if (name == "period") {
    parts.period = bind_duration(b, scope, e, "a period");
  } else if (name == "repetitions") {
    parts.repetitions = bind_constant(b, e, -1, kMostRepetitions, "the number of repetitions");
    parts.names_repetitions = true;
    if (parts.repetitions == -1) parts.repetitions.reset();
  } else {
    refuse(argument.where, fmt::format("'timer:schedule' has no parameter '{}'", name),
           "there are iso, date, period and repetitions");
  }
}

}  // namespace

Schedule bind_schedule(Binder& b, const Scope& scope, Arguments arguments) {
  ScheduleParts parts;
  for (const ast::Expr& argument : arguments) add_argument(b, scope, argument, parts);
  if (!parts.date && !parts.period)
    refuse(b.here, "'timer:schedule' needs a date or a period", "for example timer:schedule(period: 10 sec)");
  if (!parts.date) return {.delay = *parts.period, .most = parts.repetitions};
  // A date and a period, without repetitions, name the one moment that long after the date.
  const ExprId first =
      parts.period && !parts.names_repetitions ? b.apply(Function::add, {*parts.date, *parts.period}) : *parts.date;
  const ExprId period = parts.period.value_or(b.int64(1));
  const ExprId ahead = b.apply(Function::subtract, {first, b.now()});
  const ExprId to_grid = b.apply(Function::add, {period, b.apply(Function::remainder, {ahead, period})});
  const ExprId delay = b.choose(b.test(Function::greater, {ahead, b.int64(0)}), ahead, to_grid);
  if (!parts.repetitions && parts.period) return {delay};
  const ExprId span = b.apply(Function::multiply, {period, b.int64(parts.period ? *parts.repetitions - 1 : 0)});
  const ExprId has_more = b.test(Function::greater, {b.apply(Function::add, {ahead, span}), b.int64(0)});
  return {b.choose(has_more, delay, b.int64(limit::kPeriod))};
}

}  // namespace eplc::frontend
