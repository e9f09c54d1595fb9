#pragma once

#include <algorithm>
#include <ctime>

#include "runtime/core/value.h"

namespace eplc::host {

/// Milliseconds since 1970, by a clock that anyone may set.
inline core::Time wall_now() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return (now.tv_sec * 1000) + (now.tv_nsec / 1'000'000);
}

/// The time of day for rows that bring none. It follows the wall clock, but never stands still, goes back or leaps: a
/// window neither repeats nor sticks, and catching up is spread out.
class LiveClock {
 public:
  static constexpr core::Time kFastest = 1000;

  /// `earliest` is a time that it has shown before.
  void start(core::Time wall, core::Time steady, core::Time earliest) {
    now_ = std::max(wall, earliest);
    steady_ = steady;
  }

  /// While it is ahead, it loses one millisecond in ten.
  core::Time now(core::Time wall, core::Time steady) {
    const core::Time passed = steady - steady_;
    now_ = std::clamp(wall, now_ + passed - ((steady / 10) - (steady_ / 10)), now_ + (kFastest * passed));
    steady_ = steady;
    return now_;
  }

 private:
  core::Time now_ = 0;
  core::Time steady_ = 0;
};

}  // namespace eplc::host
