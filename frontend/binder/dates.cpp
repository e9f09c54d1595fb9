// Date-time methods, on milliseconds since 1970 in UTC.
#include <algorithm>

#include "frontend/binder/expressions.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

using ir::DateField;

template <class T>
struct Named {
  std::string_view name;
  T meaning;
};

constexpr Named<DateField> kFields[] = {{"millisecond", DateField::millisecond},
                                        {"msec", DateField::millisecond},
                                        {"second", DateField::second},
                                        {"sec", DateField::second},
                                        {"minute", DateField::minute},
                                        {"min", DateField::minute},
                                        {"hour", DateField::hour},
                                        {"day", DateField::day},
                                        {"week", DateField::week},
                                        {"month", DateField::month},
                                        {"year", DateField::year}};

constexpr Named<DateField> kGetters[] = {{"getMillisOfSecond", DateField::millisecond},
                                         {"getSecondOfMinute", DateField::second},
                                         {"getMinuteOfHour", DateField::minute},
                                         {"getHourOfDay", DateField::hour},
                                         {"getDayOfWeek", DateField::day_of_week},
                                         {"getDayOfMonth", DateField::day},
                                         {"getDayOfYear", DateField::day_of_year},
                                         {"getWeekyear", DateField::week},
                                         {"getMonthOfYear", DateField::month},
                                         {"getYear", DateField::year},
                                         {"getEra", DateField::era}};

/// Methods that take the name of a field.
constexpr Named<Function> kByField[] = {{"get", Function::date_get},
                                        {"withMax", Function::date_max},
                                        {"withMin", Function::date_min},
                                        {"roundFloor", Function::date_floor},
                                        {"roundCeiling", Function::date_ceiling},
                                        {"roundHalf", Function::date_round}};

template <class T, std::size_t N>
std::optional<T> look_up(const Named<T> (&table)[N], std::string_view name) {
  for (const Named<T>& entry : table) {
    if (lower_case(entry.name) == lower_case(name)) return entry.meaning;
  }
  return std::nullopt;
}

ExprId code_of(Binder& b, DateField field) { return b.int32(static_cast<std::int32_t>(field)); }

ExprId field_argument(const Invocation& call) {
  const std::string name = call.b.constant<std::string>(call.argument(0, ir::kString)).value_or("");
  const auto field = look_up(kFields, name.ends_with('s') ? name.substr(0, name.size() - 1) : name);
  if (field) return code_of(call.b, *field);
  refuse(call.arguments[0].where, "this is not the name of a date-time field",
         "write 'msec', 'sec', 'minute', 'hour', 'day', 'week', 'month' or 'year'");
}

/// Sets the fields from the arguments, in order. A null leaves its field as it is.
ExprId with_fields(const Invocation& call, ExprId time, const std::vector<DateField>& fields) {
  Binder& b = call.b;
  call.takes(fields.size());
  Assignments lets;
  const ExprId original = b.share(time, lets);
  // The 31st would spill into the next month while only the month is set.
  const bool sets_date = fields.front() == DateField::year;
  time = sets_date ? b.apply(Function::date_set, {original, code_of(b, DateField::day), b.int64(1)}) : original;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const ExprId field = code_of(b, fields[i]);
    const ExprId kept = b.cast(b.apply(Function::date_get, {original, field}), ir::kLong);
    time = b.apply(Function::date_set, {time, field, b.apply(Function::coalesce, {call.argument(i, ir::kLong), kept})});
  }
  return b.with(lets, time);
}

/// `plus` and `minus` take milliseconds, or a period whose months and years follow the calendar.
ExprId shifted(const Invocation& call, ExprId time, Function direction) {
  Binder& b = call.b;
  call.takes(1);
  const ast::Expr& amount = call.arguments[0];
  const auto* period = amount.as<ast::expr::Period>();
  if (!period) return b.apply(direction, {time, call.argument(0, ir::kLong)});
  for (std::size_t i = 0; i < period->units.size(); ++i) {
    const ast::TimeUnit unit = period->units[i];
    if (unit == ast::TimeUnit::year || unit == ast::TimeUnit::month) {
      const ExprId count = bind_as(b, call.scope, amount.operands[i], ir::kLong, "a number of months or years");
      const ExprId field = code_of(b, unit == ast::TimeUnit::year ? DateField::year : DateField::month);
      time = b.apply(Function::date_add, {time, field, b.apply(direction, {b.int64(0), count})});
    } else {
      const ast::Expr part{ast::expr::Period{{unit}}, {amount.operands[i]}, amount.where};
      time = b.apply(direction, {time, bind_period(b, call.scope, part)});
    }
  }
  return time;
}

ExprId formatted(const Invocation& call, ExprId time) {
  call.takes(0, 1);
  const ExprId pattern = call.arguments.empty() ? call.b.string("M/d/yy, h:mm a") : call.argument(0, ir::kString);
  return call.b.apply(Function::date_format, {time, pattern});
}

}  // namespace

std::optional<ExprId> bind_date_method(const Invocation& call, const Value& receiver) {
  if (const auto relation = bind_interval_method(call, receiver)) return relation;
  if (receiver.is_event()) return std::nullopt;
  Binder& b = call.b;
  const ExprId time = receiver.id;
  const std::string name = lower_case(call.name.text);
  if (const auto field = look_up(kGetters, name)) {
    call.takes(0);
    return b.apply(Function::date_get, {time, code_of(b, *field)});
  }
  if (const auto function = look_up(kByField, name)) {
    call.takes(1);
    return b.call(*function, {time, field_argument(call)}, function == Function::date_get ? ir::kInt : ir::kLong);
  }
  if (name == "set") {
    call.takes(2);
    return b.apply(Function::date_set, {time, field_argument(call), call.argument(1, ir::kLong)});
  }
  if (name == "withdate") return with_fields(call, time, {DateField::year, DateField::month, DateField::day});
  if (name == "withtime")
    return with_fields(call, time, {DateField::hour, DateField::minute, DateField::second, DateField::millisecond});
  if (name == "plus" || name == "minus")
    return shifted(call, time, name == "plus" ? Function::add : Function::subtract);
  if (name == "format") return formatted(call, time);
  if (!is_one_of(name, {"tomillisec", "todate", "tocalendar", "gettime", "gettimeinmillis"})) return std::nullopt;
  call.takes(0);
  return time;
}

std::vector<std::string> date_method_names() {
  std::vector<std::string> names{"set",    "withDate",   "withTime", "plus",  "minus",
                                 "format", "toMillisec", "before",   "after", "between"};
  for (const auto& getter : kGetters) names.emplace_back(getter.name);
  for (const auto& method : kByField) names.emplace_back(method.name);
  return names;
}

}  // namespace eplc::frontend
