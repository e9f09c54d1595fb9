#pragma once

#include <cstdint>

namespace eplc::ir {

/// A crontab in UTC. Bit n allows the value n: days and months from 1, weekdays from Sunday as 0.
struct Crontab {
  std::uint64_t seconds = 1;
  std::uint64_t minutes = 0;
  std::uint32_t hours = 0;
  /// Bit 0 is the last day of the month.
  std::uint32_t days = 0;
  std::uint32_t months = 0;
  std::uint32_t weekdays = 0;
};

}  // namespace eplc::ir
