#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/core/aggregate/exact_sum.h"

// An accumulator has `apply(env, change, arguments...)` and `result(env)`. These need constant room.
// A removal with nothing left to remove, which an outer join can cause, is ignored.
namespace eplc::core {

class Count {
 public:
  EPLC_INLINE void apply(Env& /*env*/, Change change) { step(change); }
  template <class T>
  EPLC_INLINE void apply(Env& /*env*/, Change change, Nullable<T> value) {
    if (value.present) step(change);
  }
  Long result(Env& /*env*/) const { return count_; }

  /// Whether it had something to count in or out.
  EPLC_INLINE bool step(Change change) {
    if (change == Change::remove && EPLC_UNLIKELY(count_ == 0)) return false;
    count_ += change == Change::insert ? 1 : -1;
    return true;
  }
  void add(std::int64_t count) { count_ += count; }
  std::int64_t value() const { return count_; }

  template <class F>
  void parts(F&& f) {
    f(count_);
  }

 private:
  std::int64_t count_ = 0;
};

/// Wraps, as EPL's integers do.
template <class Value>
class IntegerSum {
 public:
  EPLC_INLINE void apply(Env& /*env*/, Change change, Value x) {
    if (!x.present || !count_.step(change)) return;
    const auto bits = static_cast<Unsigned>(x.value);
    sum_ = count_.value() == 0 ? 0 : sum_ + (change == Change::insert ? bits : 0 - bits);
  }
  void add(std::int64_t count, std::int64_t sum) {
    count_.add(count);
    sum_ += static_cast<Unsigned>(sum);
  }
  Value result(Env& /*env*/) const { return {static_cast<decltype(Value::value)>(sum_), count_.value() > 0}; }

  template <class F>
  void parts(F&& f) {
    f(count_, sum_);
  }

 private:
  using Unsigned = std::make_unsigned_t<decltype(Value::value)>;
  Count count_;
  Unsigned sum_ = 0;
};

template <class Value, bool Fixed>
class FloatingSum {
 public:
  EPLC_INLINE void apply(Env& env, Change change, Value x) {
    if (!x.present || !count_.step(change)) return;
    sum_.apply(env, change, x.value);
    // The last value to leave nearly always leaves 0, so this is no branch on the data.
    if (change == Change::remove && EPLC_UNLIKELY((count_.value() == 0) & !sum_.is_zero())) reset(env, sum_);
  }
  /// Inserts `x` if it is `wanted`, and otherwise adds 0, which is quicker than a branch on the data.
  EPLC_INLINE void insert_if(Env& env, bool wanted, Value x) {
    std::uint32_t taken = wanted;
    // Or the compiler would see a choice, and make a branch of it after all.
    __asm__("" : "+r"(taken));
    taken &= x.present;
    count_.add(taken);
    const auto bits = bits_as<std::int64_t>(static_cast<double>(x.value));
    sum_.insert_locally(env, bits_as<double>(bits & -std::int64_t{taken}));
  }
  void add(Env& env, std::int64_t count, DoubleDouble sum) {
    count_.add(count);
    sum_.add(env, sum);
  }
  EPLC_INLINE Value result(Env& /*env*/) const {
    return {static_cast<decltype(Value::value)>(sum_.value()), count_.value() > 0};
  }

  template <class F>
  void parts(F&& f) {
    f(count_, sum_);
  }

 protected:
  Count count_;
  ExactSum<Fixed> sum_;
};

template <bool Fixed>
class Average : public FloatingSum<Double, Fixed> {
 public:
  EPLC_INLINE Double result(Env& /*env*/) const {
    return {this->sum_.value() / static_cast<double>(this->count_.value()), this->count_.value() > 0};
  }
};

/// The sample form, from exact sums of the values, of their rounded squares, and of what that rounding took.
EPLC_INLINE Double deviation_of(std::int64_t count, DoubleDouble sum, DoubleDouble squares, double square_errors) {
  const auto n = static_cast<double>(count);
  const DoubleDouble left = two_product(n, squares.high);
  const DoubleDouble right = two_product(sum.high, sum.high);
  const double small = (n * (squares.low + square_errors)) - (2 * sum.high * sum.low);
  const double spread = (left.high - right.high) + ((left.low - right.low) + small);
  // Below this it is the rounding of the line above: equal values give exactly 0.
  return {spread <= left.high * 0x1p-100 ? 0.0 : __builtin_sqrt(spread / (n * (n - 1))), count > 1};
}

template <bool Fixed>
class StandardDeviation {
 public:
  void apply(Env& env, Change change, Double x) {
    if (!x.present || !count_.step(change)) return;
    if (count_.value() == 0) return reset(env, *this);
    const DoubleDouble square = two_product(x.value, x.value);
    sum_.apply(env, change, x.value);
    squares_.apply(env, change, square.high);
    square_errors_.apply(env, change, square.low);
  }

  void add(Env& env, std::int64_t count, DoubleDouble sum, DoubleDouble squares, DoubleDouble square_errors) {
    count_.add(count);
    sum_.add(env, sum);
    squares_.add(env, squares);
    square_errors_.add(env, square_errors);
  }

  Double result(Env& /*env*/) const {
    return deviation_of(count_.value(), sum_.precise(), squares_.precise(), square_errors_.value());
  }

  template <class F>
  void parts(F&& f) {
    f(count_, sum_, squares_, square_errors_);
  }

 private:
  Count count_;
  ExactSum<Fixed> sum_;
  ExactSum<Fixed> squares_;
  ExactSum<Fixed> square_errors_;
};

}  // namespace eplc::core
