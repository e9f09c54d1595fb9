#pragma once

#include <algorithm>
#include <cmath>

namespace eplc::host {

/// A rate from counts: steady while they differ from it by chance, and quick when they do not.
class RateMeter {
 public:
  double rate() const { return lasting_.seconds > 0 ? lasting_.events / lasting_.seconds : 0; }

  void count(double events, double seconds) {
    if (seconds <= 0) return;
    const Tally latest{events, seconds};
    recent_ = latest.after(recent_, kRecentShare);
    if (is_beyond_chance(latest)) {
      lasting_ = recent_ = latest;
    } else if (is_beyond_chance(recent_)) {
      lasting_ = recent_;
    } else {
      lasting_ = latest.after(lasting_, std::min(kEventsRemembered / std::max(lasting_.events, 1.0), 1.0));
    }
  }

 private:
  static constexpr double kEventsRemembered = 128;
  static constexpr double kRecentShare = 0.8;

  struct Tally {
    double events = 0;
    double seconds = 0;

    Tally after(Tally earlier, double share) const {
      return {events + (share * earlier.events), seconds + (share * earlier.seconds)};
    }
  };

  bool is_beyond_chance(Tally tally) const {
    const double expected = rate() * tally.seconds;
    return std::abs(tally.events - expected) > (2.5 * std::sqrt(expected)) + 2;
  }

  Tally recent_;
  Tally lasting_;
};

}  // namespace eplc::host
