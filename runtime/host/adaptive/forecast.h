#pragma once

#include <algorithm>
#include <chrono>

namespace eplc::host::adaptive {

inline double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Moves `mean` a quarter of the way to `sample`. A mean of 0 has seen nothing yet. One sample counts as four times
/// the mean at most, since a thread that was put aside while it was timed says nothing of its work.
inline void smooth(double& mean, double sample) {
  mean = mean > 0 ? mean + ((std::min(sample, 4 * mean) - mean) / 4) : sample;
}

/// Holt's linear smoothing: a level and its trend, so that a forecast does not lag behind a steady rise.
class Forecast {
 public:
  void observe(double value) {
    const double before = level_;
    level_ = known_ ? next() + ((value - next()) / 2) : value;
    trend_ += known_ ? (level_ - before - trend_) / 4 : 0;
    known_ = true;
  }

  /// A fall is forecast to halve the level at most.
  double next() const { return std::max(level_ + trend_, level_ / 2); }

 private:
  double level_ = 0;
  double trend_ = 0;
  bool known_ = false;
};

/// Forecasts how much arrives in a second, from periods of at least 20 ms.
class RateForecast {
 public:
  void count(double amount, double now_s) {
    constexpr double kPeriod = 0.02;
    if (!begun_) {
      begun_ = true;
      since_ = now_s;
      return;
    }
    amount_ += amount;
    if (now_s - since_ < kPeriod) return;
    forecast_.observe(amount_ / (now_s - since_));
    amount_ = 0;
    since_ = now_s;
  }

  /// 0 until a period has passed.
  double per_second() const { return forecast_.next(); }

 private:
  Forecast forecast_;
  double amount_ = 0;
  double since_ = 0;
  bool begun_ = false;
};

}  // namespace eplc::host::adaptive
