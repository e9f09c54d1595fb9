#pragma once

#include <cstdint>

#include "runtime/core/scalar/arithmetic.h"
#include "runtime/core/value.h"

// The Gregorian calendar in UTC, also for the years before it was adopted.
namespace eplc::core {

inline constexpr Time kSecond = 1000;
inline constexpr Time kMinute = 60 * kSecond;
inline constexpr Time kHour = 60 * kMinute;
inline constexpr Time kDay = 24 * kHour;

constexpr std::int64_t div_down(std::int64_t a, std::int64_t positive) { return quotient_down(a, positive); }
constexpr std::int64_t mod_down(std::int64_t a, std::int64_t positive) {
  return ((a % positive) + positive) % positive;
}

/// Days since 1970 to the first of a month. Months count from 0, and beyond 0 to 11 run into other years.
constexpr std::int64_t first_day_of(std::int64_t year, std::int64_t month) {
  // In a year that starts in March the leap day is last, and every five months have 153 days.
  const std::int64_t years = year + div_down(month - 2, 12);
  const std::int64_t leap_days = div_down(years, 4) - div_down(years, 100) + div_down(years, 400);
  return (365 * years) + leap_days + (((153 * mod_down(month - 2, 12)) + 2) / 5) - 719468;
}

constexpr std::int64_t days_in_month(std::int64_t year, std::int64_t month) {
  return first_day_of(year, month + 1) - first_day_of(year, month);
}

/// Sunday is 0.
constexpr std::int64_t weekday_of(std::int64_t day) { return mod_down(day + 4, 7); }
constexpr std::int64_t sunday_of(std::int64_t day) { return day - weekday_of(day); }

/// `time + count * unit`, which wraps as Java's long does.
inline Time shifted(Time time, std::int64_t count, Time unit) { return (Long(time) + Long(count) * Long(unit)).value; }

struct Date {
  /// Since 1970.
  std::int64_t days;
  std::int64_t year;
  /// From 0.
  std::int64_t month;
  /// From 1.
  std::int64_t day;
  Time time_of_day;
};

inline Date date_of(Time time) {
  const std::int64_t days = div_down(time, kDay);
  // 400 years have 146,097 days, and no month starts more than a few days from where that puts it.
  std::int64_t months = div_down(days * 4800, 146097) + 1;
  while (first_day_of(1970, months) > days) --months;
  return {days, 1970 + div_down(months, 12), mod_down(months, 12), days - first_day_of(1970, months) + 1,
          mod_down(time, kDay)};
}

/// Parts that are out of range carry over: the 32nd of January is the 1st of February.
inline Time time_of(std::int64_t year, std::int64_t month, std::int64_t day, Time time_of_day) {
  return shifted(time_of_day, first_day_of(year, month) + day - 1, kDay);
}

}  // namespace eplc::core
