#pragma once

#include <cmath>
#include <set>
#include <string>

#include "ir/graph.h"

namespace eplc::optimizer::bounds {

/// An upper bound. Where there is none, it remembers the declarations that would give one.
class Limit {
 public:
  Limit(double value = 0) : value_(value) {}

  /// No declaration of the input would help.
  static Limit none() { return INFINITY; }
  /// `declaration` reads like "'max_rate' of Accel".
  static Limit wanting(std::string declaration);

  bool known() const { return std::isfinite(value_); }
  double value() const { return value_; }
  /// All of them are needed.
  const std::set<std::string>& wants() const { return wants_; }

  friend Limit operator+(const Limit& a, const Limit& b) { return both(a, b, a.value_ + b.value_); }
  friend Limit operator*(const Limit& a, const Limit& b) {
    return a.value_ == 0 || b.value_ == 0 ? Limit(0) : both(a, b, a.value_ * b.value_);
  }
  friend Limit most(const Limit& a, const Limit& b) { return both(a, b, std::fmax(a.value_, b.value_)); }
  friend Limit least(const Limit& a, const Limit& b);

 private:
  static Limit both(const Limit& a, const Limit& b, double value);

  double value_;
  std::set<std::string> wants_;
};

/// The most that a long expression can be, and 0 at least: a window's size, or its period in milliseconds.
Limit highest(const ir::Graph& graph, ir::ExprId expr);

/// How many rows, or deliveries, an edge can carry in each span that an operator may have to hold them for.
struct Count {
  Limit delivery;
  /// One input event or one instant of timers, with all that it causes.
  Limit step;
  /// From one tick to the next.
  Limit interval;
  /// In any t seconds, `burst + per_second * t`.
  Limit burst;
  Limit per_second;

  /// That many in all, perhaps at one time.
  static Count once(const Limit& n) { return {n, n, n, n, 0}; }
  static Count unlimited() { return {Limit::none(), Limit::none(), Limit::none(), Limit::none(), Limit::none()}; }
  /// The firings of a timer with that period.
  static Count every(const ir::Graph& graph, ir::ExprId period);

  Limit within(const Limit& milliseconds) const;
  Limit ever() const { return within(Limit::none()); }

  friend Count operator+(const Count& a, const Count& b);
  friend Count operator*(const Count& a, const Limit& times);
  friend Count least(const Count& a, const Count& b);
};

}  // namespace eplc::optimizer::bounds
