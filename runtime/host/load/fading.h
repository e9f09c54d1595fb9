#pragma once

#include <cmath>

namespace eplc::host {

/// A sum in which the past fades.
class Fading {
 public:
  /// That many seconds after the last.
  void add(double amount, double seconds) { sum_ = (sum_ * std::exp(-seconds / kFadingS)) + amount; }
  double sum() const { return sum_; }

 private:
  static constexpr double kFadingS = 1.5;

  double sum_ = 0;
};

}  // namespace eplc::host
