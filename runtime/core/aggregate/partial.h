#pragma once

#include <cstdint>

#include "runtime/core/aggregate/sums.h"

// Aggregates that are split across devices: how partial rows are folded, and the accumulators that finish them.
namespace eplc::core {

/// What rounding takes from `x * x`.
inline Double square_error(Double x) { return {two_product(x.value, x.value).low, x.present}; }

/// A null is nothing to add. Wraps, as EPL's integers do.
template <class T>
EPLC_INLINE void add_part(Nullable<T>& sum, Nullable<T> more) {
  if (!more.present) return;
  sum =
      static_cast<T>(static_cast<std::uint64_t>(sum.present ? sum.value : 0) + static_cast<std::uint64_t>(more.value));
}

/// Adds to the sum that two doubles stand for. False if two cannot hold the result exactly, as with a NaN.
inline bool add_exactly(Double& high, Double& low, Double more_high, Double more_low) {
  if (!more_high.present) return true;
  DoubleDouble sum = high.present ? DoubleDouble{high.value, low.value} : DoubleDouble{};
  const double addends[] = {more_high.value, more_low.value};
  for (const double addend : addends) {
    const DoubleDouble upper = two_sum(sum.high, addend);
    const DoubleDouble lower = two_sum(sum.low, upper.low);
    if (lower.low != 0) return false;
    sum = two_sum(upper.high, lower.high);
  }
  high = sum.high;
  low = sum.low;
  return !__builtin_isnan(sum.low);
}

/// Whether `more` takes the place of `best`: with a `Sign` of 1 if it is greater, with -1 if it is less.
template <int Sign, class T>
EPLC_INLINE bool beats(Nullable<T> more, Nullable<T> best) {
  return more.present && (!best.present || compare(more.value, best.value) * Sign > 0);
}

EPLC_INLINE std::int64_t signed_by(Change change, Long count) {
  return change == Change::insert ? count.value : -count.value;
}

class MergedCount {
 public:
  void apply(Env& /*env*/, Change change, Long count) { count_ += signed_by(change, count); }
  Long result(Env& /*env*/) const { return count_; }

  template <class F>
  void parts(F&& f) {
    f(count_);
  }

 private:
  std::int64_t count_ = 0;
};

/// The exact total of partial sums.
template <bool Fixed>
struct PartialSums {
  ExactSum<Fixed> total;
  Count rows;

  void apply(Env& env, Change change, Double high, Double low) {
    if (!high.present || !rows.step(change)) return;
    total.apply(env, change, high.value);
    total.apply(env, change, low.value);
  }

  template <class F>
  void parts(F&& f) {
    f(total, rows);
  }
};

template <class Value, bool Fixed>
class MergedSum {
 public:
  void apply(Env& env, Change change, Double high, Double low) { sum_.apply(env, change, high, low); }
  Value result(Env& /*env*/) const {
    return {static_cast<decltype(Value::value)>(sum_.total.value()), sum_.rows.value() > 0};
  }

  template <class F>
  void parts(F&& f) {
    f(sum_);
  }

 private:
  PartialSums<Fixed> sum_;
};

template <bool Fixed>
class MergedAverage {
 public:
  void apply(Env& env, Change change, Long count, Double high, Double low) {
    count_ += signed_by(change, count);
    sum_.apply(env, change, high, low);
  }
  Double result(Env& /*env*/) const { return {sum_.total.value() / static_cast<double>(count_), count_ > 0}; }

  template <class F>
  void parts(F&& f) {
    f(count_, sum_);
  }

 private:
  std::int64_t count_ = 0;
  PartialSums<Fixed> sum_;
};

template <bool Fixed>
class MergedDeviation {
 public:
  void apply(Env& env, Change change, Long count, Double sum_high, Double sum_low, Double squares_high,
             Double squares_low, Double errors_high, Double errors_low) {
    count_ += signed_by(change, count);
    sum_.apply(env, change, sum_high, sum_low);
    squares_.apply(env, change, squares_high, squares_low);
    errors_.apply(env, change, errors_high, errors_low);
  }
  Double result(Env& /*env*/) const {
    return deviation_of(count_, sum_.total.precise(), squares_.total.precise(), errors_.total.value());
  }

  template <class F>
  void parts(F&& f) {
    f(count_, sum_, squares_, errors_);
  }

 private:
  std::int64_t count_ = 0;
  PartialSums<Fixed> sum_;
  PartialSums<Fixed> squares_;
  PartialSums<Fixed> errors_;
};

/// When a group of a sliding window last began, from the first row of each partial and the moment when its last leaves.
class Beginning {
 public:
  void apply(Env& /*env*/, Change change, Long first, Long empty_from) {
    if (change == Change::remove) return;
    if (!began_.present || first.value >= empty_from_) began_ = first;
    if (empty_from.value > empty_from_) empty_from_ = empty_from.value;
  }
  Long result(Env& /*env*/) const { return began_; }

  template <class F>
  void parts(F&& f) {
    f(began_, empty_from_);
  }

 private:
  Long began_;
  std::int64_t empty_from_ = INT64_MIN;
};

/// The value on the first row that has left at the present time.
template <class Value>
class FirstToLeave {
 public:
  void apply(Env& env, Change change, Value x) {
    if (change == Change::insert || left_at_ == env.now) return;
    left_at_ = env.now;
    value_ = x;
  }
  Value result(Env& /*env*/) const { return value_; }

  template <class F>
  void parts(F&& f) {
    f(value_, left_at_);
  }

 private:
  Value value_{0};
  Time left_at_ = kNever;
};

}  // namespace eplc::core
