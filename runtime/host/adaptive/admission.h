#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "runtime/core/value.h"
#include "runtime/host/adaptive/forecast.h"

// How many rows a batch gathers, and how long stragglers of live input are waited for.
namespace eplc::host::adaptive {

/// The largest batch whose first row is through within `latency_s`: it waits for the others to arrive, and then for all
/// to be served. A rate of 0 is unknown, and costs no wait.
inline std::size_t rows_within(double latency_s, double rows_per_s, double seconds_per_row, std::size_t most_rows) {
  const double each = (rows_per_s > 0 ? 1 / rows_per_s : 0) + seconds_per_row;
  return each * most_rows <= latency_s ? most_rows : std::max<std::size_t>(latency_s / each, 1);
}

/// The event time before which no more input is expected. It trails the newest event by half as much again as the
/// disorder that is forecast, within the given bounds. It starts at the upper one, rises at once and falls slowly,
/// since a row behind it is lost and a long wait only costs time.
class Watermark {
 public:
  Watermark(std::int64_t least_ms, std::int64_t most_ms)
      : least_(least_ms), most_(std::max(least_ms, most_ms)), lateness_(most_) {}

  void observe(core::Time time) {
    newest_ = std::max(newest_, time);
    worst_ = std::max(worst_, static_cast<double>(newest_) - static_cast<double>(time));
    if (++events_ == kPeriod) end_period();
    lateness_ = std::max(lateness_, bounded(worst_));
    core::Time trailing = 0;
    if (!__builtin_sub_overflow(newest_, lateness_, &trailing)) time_ = std::max(time_, trailing);
  }

  /// Never goes back.
  core::Time time() const { return time_; }
  std::int64_t lateness() const { return lateness_; }

 private:
  static constexpr unsigned kPeriod = 256;

  std::int64_t bounded(double disorder) const {
    return 1.5 * disorder >= static_cast<double>(most_) ? most_ : std::max<std::int64_t>(least_, 1.5 * disorder);
  }

  void end_period() {
    disorder_.observe(worst_);
    lateness_ = std::max(bounded(std::max(disorder_.next(), worst_)), lateness_ - (lateness_ / 8) - 1);
    worst_ = 0;
    events_ = 0;
  }

  std::int64_t least_;
  std::int64_t most_;
  std::int64_t lateness_;
  core::Time newest_ = INT64_MIN;
  core::Time time_ = INT64_MIN;
  Forecast disorder_;
  double worst_ = 0;
  unsigned events_ = 0;
};

}  // namespace eplc::host::adaptive
