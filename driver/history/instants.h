#pragma once

#include <fmt/chrono.h>

#include <array>
#include <string>
#include <utility>

#include "runtime/core/value.h"

// Times for messages, as the command line takes them.
namespace eplc::driver {

/// A date in UTC, or milliseconds if it is too near 1970 to be meant as one.
inline std::string spell_instant(core::Time time) {
  if (time < 100'000'000'000 || time > 100'000'000'000'000) return std::to_string(time);
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(static_cast<std::time_t>(time / 1000)), time % 1000);
}

inline std::string spell_span(core::Time span) {
  constexpr std::array<std::pair<core::Time, const char*>, 4> kUnits{
      {{86'400'000, "d"}, {3'600'000, "h"}, {60'000, "min"}, {1000, "s"}}};
  for (const auto& [length, unit] : kUnits) {
    if (span % length == 0) return fmt::format("{} {}", span / length, unit);
  }
  return fmt::format("{} ms", span);
}

}  // namespace eplc::driver
