#pragma once

#include <optional>
#include <string_view>

#include "runtime/core/value.h"
#include "runtime/host/options.h"
#include "runtime/host/text/scalars.h"
#include "runtime/host/text/scan.h"

// Times as files write them. Functions throw `TextFault`.
namespace eplc::host {

/// Times lie within this many milliseconds of 1970, so that adding a window's length cannot overflow.
inline constexpr core::Time kFarthestTime = core::Time{1} << 60;

/// Milliseconds since 1970 for `2024-03-05T10:00:00.250+01:00`, `2024/03/05 10:00`, `5.3.2024` or `Mar 5, 2024 1:00
/// PM`, in UTC if there is no zone. Nothing if the text does not begin like a date. `03/05/2024` needs an `order`,
/// which `25/03/2024` sets.
std::optional<core::Time> parse_date(const Token& token, DateOrder& order);

/// Milliseconds, rounded down, for a date or for a number of `unit`s.
core::Time parse_time(const Token& token, TimeUnit unit, NumberStyle& style);

// Fast paths, on the terms of `scan.h`.

EPLC_INLINE bool scan_milliseconds(const char* at, const char* end, core::Time& time) {
  return end - at <= 18 && scan_integer(at, end, time);
}

/// A number of `unit`s without a sign.
bool scan_time_number(const char* at, const char* end, char mark, TimeUnit unit, core::Time& time);

/// Reads `2024-03-05T10:00:00.250+01:00`, with or without the fraction and the zone, or just to the minute. It
/// remembers the last day.
class IsoTimes {
 public:
  EPLC_INLINE bool scan(const char* at, const char* end, core::Time& time) {
    return end - at >= 16 && at[4] == '-' && scan_shaped(at, end, time);
  }

 private:
  bool scan_shaped(const char* at, const char* end, core::Time& time);
  bool learn_day(const char* at);

  char day_text_[11] = {};
  core::Time day_ = 0;
};

}  // namespace eplc::host
