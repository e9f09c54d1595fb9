#pragma once

#include <algorithm>
#include <cmath>

namespace eplc::host {

/// A rate from counts: steady while they differ from it by chance, and quick when they do not.
class RateMeter {
 public:
  double rate() const { return rate_; }

  void count(double events, double seconds) {
    if (seconds <= 0) return;
    const double expected = rate_ * seconds;
    const bool has_changed = std::abs(events - expected) > (3 * std::sqrt(expected)) + 2;
    remembered_s_ = seconds + (has_changed ? 0 : std::min(remembered_s_, kEventsRemembered / std::max(rate_, 1e-9)));
    rate_ += ((events / seconds) - rate_) * seconds / remembered_s_;
  }

 private:
  static constexpr double kEventsRemembered = 64;

  double rate_ = 0;
  double remembered_s_ = 0;
};

}  // namespace eplc::host
