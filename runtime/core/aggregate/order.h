#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/core/aggregate/exact_sum.h"
#include "runtime/core/storage/map.h"
#include "runtime/core/storage/number_bag.h"
#include "runtime/core/storage/ring.h"
#include "runtime/core/storage/tree.h"

// The accumulators that compare values. `Sign` is -1 for a minimum and 1 for a maximum.
namespace eplc::core {

/// Of rows that never leave.
template <class Value, int Sign>
class ExtremeEver {
 public:
  EPLC_INLINE void apply(Env& env, Change /*change*/, Value x) {
    if (x.present && (!best_.present || compare(x.value, best_.value) * Sign > 0)) assign(env, best_, x);
  }
  Value result(Env& /*env*/) const { return best_; }

  template <class F>
  void parts(F&& f) {
    f(best_);
  }

 private:
  Value best_;
};

/// Of rows that leave in order: it holds only the values that no later one beats.
template <class Value, int Sign, std::uint32_t Capacity>
class ExtremeSliding {
 public:
  EPLC_INLINE void apply(Env& env, Change change, Value x) {
    if (!x.present) return;
    if (change == Change::remove) {
      if (!rivals_.empty() && identical(rivals_.front().value, x.value)) rivals_.pop_front(env);
      return;
    }
    while (!rivals_.empty() && compare(x.value, rivals_.back().value) * Sign > 0) rivals_.pop_back(env);
    if (keep(env, x)) rivals_.push(env, x);
  }
  Value result(Env& /*env*/) const { return rivals_.empty() ? Value() : rivals_.front(); }

  template <class F>
  void parts(F&& f) {
    f(rivals_);
  }

 private:
  Ring<Value, Capacity> rivals_;
};

/// The values, sorted; with `Nulls`, those too.
template <class Value, std::uint32_t Capacity, bool Nulls = false>
class SortedValues {
 public:
  EPLC_INLINE void apply(Env& env, Change change, Value x) {
    if (!Nulls && !x.present) return;
    if (change == Change::insert) {
      values_.add(env, {x});
    } else {
      values_.remove(env, {x});
    }
  }

  template <class F>
  void parts(F&& f) {
    f(values_);
  }

 protected:
  static constexpr bool kNumbers = Capacity == kGrowing && !Nulls && std::is_arithmetic_v<decltype(Value::value)>;
  std::conditional_t<kNumbers, NumberBag<Value>, Tree<Single<Value>, Capacity>> values_;
};

/// Of rows that leave in any order.
template <class Value, int Sign, std::uint32_t Capacity>
struct Extreme : SortedValues<Value, Capacity> {
  Value result(Env& /*env*/) const {
    const std::uint32_t size = this->values_.size();
    return size == 0 ? Value() : this->values_[Sign < 0 ? 0 : size - 1].value;
  }
};

template <std::uint32_t Capacity>
struct Median : SortedValues<Double, Capacity> {
  EPLC_INLINE Double result(Env& /*env*/) const {
    const std::uint32_t size = this->values_.size();
    if (size == 0) return {};
    const auto [lower, upper] = this->values_.middle();
    return size % 2 == 1 ? upper.value.value : (lower.value.value + upper.value.value) / 2;
  }
};

/// `avedev`. Its result takes a pass over the distinct values.
template <std::uint32_t Capacity>
struct MeanDeviation : SortedValues<Double, Capacity> {
  Double result(Env& /*env*/) const {
    if (this->values_.size() == 0) return {};
    const double mean = average([](double x) { return x; });
    return average([mean](double x) { return __builtin_fabs(x - mean); });
  }

 private:
  template <class Term>
  double average(Term term) const {
    double sum = 0;
    this->values_.for_each([&](const auto& row, std::uint32_t copies) { sum += term(row.value.value) * copies; });
    return sum / this->values_.size();
  }
};

/// A scalar subquery that is kept up to date.
template <class Value, std::uint32_t Capacity>
struct Only : SortedValues<Value, Capacity, true> {
  Value result(Env& /*env*/) const { return this->values_.size() == 1 ? this->values_[0].value : Value(); }
};

/// `minby` and `maxby` of rows that never leave.
template <class Value, class By, int Sign>
class ExtremeByEver {
 public:
  void apply(Env& env, Change /*change*/, Value x, By by) {
    if (!by.present || (by_.present && compare(by.value, by_.value) * Sign <= 0)) return;
    assign(env, value_, x);
    assign(env, by_, by);
  }
  Value result(Env& /*env*/) const { return value_; }

  template <class F>
  void parts(F&& f) {
    f(value_, by_);
  }

 private:
  Value value_;
  By by_;
};

/// `minby` and `maxby`. `Id` tells rows apart, and rises with their age.
template <class Value, class By, int Sign, class Id, std::uint32_t Capacity>
class ExtremeBy {
 public:
  void apply(Env& env, Change change, Value x, By by, const Id& id) {
    if (!by.present) return;
    if (change == Change::insert) {
      rows_.add(env, {{by}, {id, {x}}});
    } else {
      rows_.remove(env, {{by}, {id, {x}}});
    }
  }
  Value result(Env& /*env*/) const { return rows_.size() == 0 ? Value() : rows_[0].second.second.value; }

  template <class F>
  void parts(F&& f) {
    f(rows_);
  }

 private:
  Tree<Both<Single<By>, Both<Id, Single<Value>>>, Capacity, (Sign > 0)> rows_;
};

/// Shows `Inner` each value once, for as long as any row has it.
template <class Value, class Inner, std::uint32_t Capacity>
class Distinct {
 public:
  template <class... More>
  void apply(Env& env, Change change, Value x, const More&... more) {
    const Slot slot = change == Change::insert ? copies_.find_or_add(env, {x}) : copies_.find({x});
    if (slot == kNoSlot) return;
    if (change == Change::insert ? copies_[slot]++ > 0 : --copies_[slot] > 0) return;
    inner_.apply(env, change, x, more...);
    if (change == Change::remove) copies_.remove(env, slot);
  }
  auto result(Env& env) { return inner_.result(env); }

  template <class F>
  void parts(F&& f) {
    f(copies_, inner_);
  }

 private:
  Map<Single<Value>, std::uint32_t, Capacity> copies_;
  Inner inner_;
};

}  // namespace eplc::core
