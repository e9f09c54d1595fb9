#include "runtime/host/options.h"

#include <charconv>
#include <cmath>

#include "runtime/host/error.h"
#include "runtime/host/text/text_file.h"
#include "runtime/host/text/times.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

std::optional<TimeUnit> time_unit(std::string_view name) {
  if (is_one_of(name, {"s", "sec", "second", "seconds"})) return TimeUnit::seconds;
  if (is_one_of(name, {"ms", "msec", "millisecond", "milliseconds"})) return TimeUnit::milliseconds;
  if (is_one_of(name, {"us", "usec", "microsecond", "microseconds"})) return TimeUnit::microseconds;
  if (is_one_of(name, {"ns", "nsec", "nanosecond", "nanoseconds"})) return TimeUnit::nanoseconds;
  return std::nullopt;
}

std::optional<double> milliseconds_in(std::string_view unit) {
  if (unit.empty() || time_unit(unit) == TimeUnit::milliseconds) return 1;
  if (time_unit(unit) == TimeUnit::seconds) return 1000;
  if (is_one_of(unit, {"m", "min", "minute", "minutes"})) return 60'000;
  if (is_one_of(unit, {"h", "hour", "hours"})) return 3'600'000;
  if (is_one_of(unit, {"d", "day", "days"})) return 86'400'000;
  return std::nullopt;
}

}  // namespace

InputFile parse_input_file(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == text.npos || text.find('/') < equals) return {{}, std::string(text)};
  if (equals == 0 || equals + 1 == text.size()) throw UsageError(quote(text) + " is not STREAM=FILE or FILE");
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

TimeColumn parse_time_column(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == text.npos) return {std::string(text), std::nullopt};
  const std::string_view unit = text.substr(colon + 1);
  TimeColumn column{std::string(text.substr(0, colon)), time_unit(unit)};
  if (is_one_of(unit, {"dmy"})) column.order = DateOrder::day_first;
  if (is_one_of(unit, {"mdy"})) column.order = DateOrder::month_first;
  if (column.unit || column.order != DateOrder::unknown) return column;
  throw UsageError(quote(unit) + " is not a unit of time; use s, ms, us or ns, or for dates dmy or mdy");
}

PrintOptions::Format parse_format(std::string_view text) {
  if (is_one_of(text, {"jsonl"})) return PrintOptions::Format::jsonl;
  if (is_one_of(text, {"csv"})) return PrintOptions::Format::csv;
  throw UsageError(quote(text) + " is not jsonl or csv");
}

core::Time parse_instant(std::string_view text) {
  try {
    NumberStyle numbers;
    return parse_time({text, text.begin()}, TimeUnit::milliseconds, numbers);
  } catch (const TextFault&) {
    throw UsageError(quote(text) + " is not a time; write milliseconds, or 2024-03-05T10:00:00Z");
  }
}

core::Time parse_duration(std::string_view text) {
  double count = -1;
  const char* end = std::from_chars(text.begin(), text.end(), count).ptr;
  const std::optional<double> unit = milliseconds_in(trim(between(end, text.end())));
  if (unit && count >= 0 && count * *unit <= static_cast<double>(kFarthestTime)) return std::llround(count * *unit);
  throw UsageError(quote(text) + " is not a duration; write milliseconds, or a number with ms, s, min, h or d");
}

}  // namespace eplc::host
