#pragma once

#include <cstdint>

#include "runtime/core/scalar/calendar.h"
#include "runtime/core/scalar/null.h"
#include "runtime/core/value.h"

// Esper's date-time methods on milliseconds since 1970, and crontabs. Weeks start on Sunday, and the first of a year
// is the one that holds 1 January.
namespace eplc::core {

/// Numbered as `java.util.Calendar` numbers them.
enum class DateField : std::uint8_t {
  era = 0,
  year = 1,
  month = 2,
  week = 3,
  day = 5,
  day_of_year = 6,
  day_of_week = 7,
  hour = 11,
  minute = 12,
  second = 13,
  millisecond = 14,
};

/// One step of a field: so many months, or so many milliseconds.
struct DateStep {
  std::int64_t months;
  Time milliseconds;
};

inline DateStep step_of(DateField field) {
  switch (field) {
    case DateField::era:
      return {0, 0};
    case DateField::year:
      return {12, 0};
    case DateField::month:
      return {1, 0};
    case DateField::week:
      return {0, 7 * kDay};
    case DateField::day:
    case DateField::day_of_year:
    case DateField::day_of_week:
      return {0, kDay};
    case DateField::hour:
      return {0, kHour};
    case DateField::minute:
      return {0, kMinute};
    case DateField::second:
      return {0, kSecond};
    case DateField::millisecond:
      return {0, 1};
  }
  return {0, 0};
}

/// The weeks that have begun between the week of `first_day` and `day`.
inline std::int64_t weeks_since(std::int64_t first_day, std::int64_t day) { return (day - sunday_of(first_day)) / 7; }

/// The last days of December are in the first week of the next year.
inline std::int64_t week_year_of(const Date& date) {
  return date.days >= sunday_of(first_day_of(date.year + 1, 0)) ? date.year + 1 : date.year;
}

struct FieldValue {
  std::int64_t value;
  /// Its limits in this month and year.
  std::int64_t least;
  std::int64_t most;
};

inline FieldValue field_of(const Date& date, DateField field) {
  const std::int64_t new_year = first_day_of(date.year, 0);
  switch (field) {
    case DateField::era:
      return {date.year > 0 ? 1 : 0, 0, 1};
    case DateField::year:
      return {date.year > 0 ? date.year : 1 - date.year, 1, 292278993};
    case DateField::month:
      return {date.month, 0, 11};
    case DateField::week:
      return {weeks_since(first_day_of(week_year_of(date), 0), date.days) + 1, 1,
              weeks_since(new_year, first_day_of(date.year + 1, 0))};
    case DateField::day:
      return {date.day, 1, days_in_month(date.year, date.month)};
    case DateField::day_of_year:
      return {date.days - new_year + 1, 1, first_day_of(date.year + 1, 0) - new_year};
    case DateField::day_of_week:
      return {weekday_of(date.days) + 1, 1, 7};
    case DateField::hour:
      return {date.time_of_day / kHour, 0, 23};
    case DateField::minute:
      return {date.time_of_day / kMinute % 60, 0, 59};
    case DateField::second:
      return {date.time_of_day / kSecond % 60, 0, 59};
    case DateField::millisecond:
      return {date.time_of_day % kSecond, 0, 999};
  }
  return {};
}

inline FieldValue field_of(Long time, Int field) {
  return field_of(date_of(time.value), static_cast<DateField>(field.value));
}

inline Int date_get(Long time, Int field) {
  return {static_cast<std::int32_t>(field_of(time, field).value), all_present(time, field)};
}

/// A day that the new month lacks becomes its last.
inline Long date_add(Long time, Int field, Long amount) {
  if (!all_present(time, field, amount)) return {};
  const DateStep step = step_of(static_cast<DateField>(field.value));
  if (step.months == 0) return shifted(time.value, amount.value, step.milliseconds);
  const Date date = date_of(time.value);
  const std::int64_t month = date.month + (step.months * static_cast<std::int32_t>(amount.value));
  const std::int64_t last = days_in_month(date.year, month);
  return time_of(date.year, month, date.day < last ? date.day : last, date.time_of_day);
}

/// A value out of range carries over, and so does a day that the new month lacks.
inline Long date_set(Long time, Int field, Long value) {
  if (!all_present(time, field, value)) return {};
  const auto which = static_cast<DateField>(field.value);
  const Date date = date_of(time.value);
  std::int64_t old = field_of(date, which).value;
  if (which == DateField::year) old = date.year;
  if (which == DateField::week) old = weeks_since(first_day_of(date.year, 0), date.days) + 1;
  const std::int64_t steps = static_cast<std::int32_t>(value.value) - old;
  const DateStep step = step_of(which);
  return shifted(time_of(date.year, date.month + (steps * step.months), date.day, date.time_of_day), steps,
                 step.milliseconds);
}

inline Long date_min(Long time, Int field) { return date_set(time, field, field_of(time, field).least); }
inline Long date_max(Long time, Int field) { return date_set(time, field, field_of(time, field).most); }

inline Long date_floor(Long time, Int field) {
  if (!all_present(time, field)) return {};
  const Date date = date_of(time.value);
  const DateStep step = step_of(static_cast<DateField>(field.value));
  if (step.months != 0) return time_of(date.year, date.month - (date.month % step.months), 1, 0);
  if (step.milliseconds > kDay) return shifted(0, sunday_of(date.days), kDay);
  return step.milliseconds == 0 ? time : time - Long(date.time_of_day % step.milliseconds);
}

/// As in Esper, a time that is round already still goes up, but for milliseconds.
inline Long date_ceiling(Long time, Int field) {
  return date_add(date_floor(time, field), field,
                  static_cast<DateField>(field.value) == DateField::millisecond ? 0 : 1);
}

/// The next smaller field decides: July rounds a year up, and the 17th a month of 31 days.
inline Long date_round(Long time, Int field) {
  const DateStep step = step_of(static_cast<DateField>(field.value));
  const Long down = date_floor(time, field);
  const FieldValue part = field_of(date_of(time.value), step.months == 1 ? DateField::day : DateField::month);
  const bool up = step.months != 0 ? part.value - part.least > (part.most - part.least) / 2
                                   : (time - down).value >= (step.milliseconds + 1) / 2;
  return up ? date_ceiling(time, field) : down;
}

/// Bit n allows the value n: days and months from 1, weekdays from Sunday as 0.
struct Crontab {
  std::uint64_t seconds = 1;
  std::uint64_t minutes = 0;
  std::uint32_t hours = 0;
  /// Bit 0 is the last day of the month.
  std::uint32_t days = 0;
  std::uint32_t months = 0;
  std::uint32_t weekdays = 0;
};

constexpr bool has_bit(std::uint64_t bits, std::int64_t n) { return (bits >> n & 1) != 0; }

/// As in cron, when both days and weekdays are restricted, either will do.
inline bool allows_day(const Crontab& when, const Date& date) {
  const bool by_day =
      has_bit(when.days, date.day) || (has_bit(when.days, 0) && date.day == days_in_month(date.year, date.month));
  const bool by_weekday = has_bit(when.weekdays, weekday_of(date.days));
  const bool both_restricted = (when.days | 1) != UINT32_MAX && (when.weekdays & 0x7F) != 0x7F;
  return has_bit(when.months, date.month + 1) && (both_restricted ? by_day || by_weekday : by_day && by_weekday);
}

/// The largest unit of time around `time` that the crontab rules out; 0 if it allows `time`.
inline Time ruled_out_unit(const Crontab& when, Time time) {
  const Date date = date_of(time);
  if (!allows_day(when, date)) return kDay;
  if (!has_bit(when.hours, date.time_of_day / kHour)) return kHour;
  if (!has_bit(when.minutes, date.time_of_day / kMinute % 60)) return kMinute;
  return has_bit(when.seconds, date.time_of_day / kSecond % 60) ? 0 : kSecond;
}

/// The first second after that of `time` which the crontab allows, or `kNever`. As in Esper, the milliseconds stay.
inline Time next_after(const Crontab& when, Time time) {
  // 29 February can be eight years away.
  constexpr Time kHorizon = kDay * 366 * 9;
  if (when.seconds == 0 || when.minutes == 0 || when.hours == 0 || time > kNever - (2 * kHorizon)) return kNever;
  const Time give_up = time + kHorizon;
  const Time milliseconds = mod_down(time, kSecond);
  for (Time unit = kSecond; unit != 0; unit = ruled_out_unit(when, time)) {
    time += unit - mod_down(time, unit);
    if (time > give_up) return kNever;
  }
  return time + milliseconds;
}

inline Long cron_next(Long time, Long seconds, Long minutes, Long hours, Long days, Long months, Long weekdays) {
  if (!all_present(time, seconds, minutes, hours, days, months, weekdays)) return {};
  const auto narrow = [](Long mask) { return static_cast<std::uint32_t>(mask.value); };
  return next_after(
      {wrapping(seconds.value), wrapping(minutes.value), narrow(hours), narrow(days), narrow(months), narrow(weekdays)},
      time.value);
}

}  // namespace eplc::core
