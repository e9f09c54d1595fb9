#pragma once

class WeightedMean {
 public:
  void enter(double value, double weight) { add(value, weight); }
  void leave(double value, double weight) { add(value, -weight); }
  double value() const { return sum_ / weights_; }

 private:
  void add(double value, double weight) {
    sum_ += value * weight;
    weights_ += weight;
  }

  double sum_ = 0;
  double weights_ = 0;
};
