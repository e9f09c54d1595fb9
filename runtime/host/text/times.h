#pragma once

#include <optional>
#include <string_view>

#include "runtime/core/value.h"
#include "runtime/host/options.h"
#include "runtime/host/text/scalars.h"

// Times as files write them. Functions throw `TextFault`.
namespace eplc::host {

/// Times lie within this many milliseconds of 1970, so that adding a window's length cannot overflow.
inline constexpr core::Time kFarthestTime = core::Time{1} << 60;

/// Milliseconds since 1970 for `2024-03-05T10:00:00.250+01:00`, `2024/03/05 10:00`, `5.3.2024` or `Mar 5, 2024 1:00
/// PM`, in UTC if there is no zone. Nothing if the text does not begin like a date.
std::optional<core::Time> parse_date(const Token& token);

/// Milliseconds, rounded down, for a date or for a number of `unit`s.
core::Time parse_time(const Token& token, TimeUnit unit, NumberStyle& style);

}  // namespace eplc::host
