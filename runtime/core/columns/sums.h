#pragma once

#include <cstdint>

#include "runtime/core/aggregate/sums.h"
#include "runtime/core/columns/tally.h"
#include "runtime/core/storage/tuple.h"

// A column accumulator does for all groups and a whole chunk what its namesake in aggregate/ does for one row:
//
//   prepare(env, demand, strip)   takes the chunk's arguments, and changes no group
//   cursor<Nulls>(step)           has `leave(slot, row, next)`, `enter(slot, row)`, `read(slot, rows)` and `close()`;
//                                 without `Nulls`, the caller knows that each group that it reads has a value
//   add_to(env, share, namesake)  adds a group's rows to the per-event accumulator
//   restart(env)                  forgets all rows, and takes up the layout that they asked for
//
// A group's `rows` are just 1 unless the plan counts them, which it does for a count, an average and a deviation.
namespace eplc::core {

/// One group's rows, as they are handed to the per-event accumulators.
struct Share {
  Slot slot;
  std::int64_t rows;
  bool forget;
};

/// Counts the values that are not null, and keeps `Sums` of them. Until the first null, the count of rows serves.
/// `Kind::result(count, slot, cursors of the sums...)` gives the result.
template <class Kind, class... Sums>
class CountedColumn {
 public:
  template <bool Nulls, class AnyStep>
  EPLC_INLINE auto cursor(const AnyStep& step) {
    constexpr bool kSlotted = AnyStep::kSlotted;
    return with_each(sums_, [&](auto&... sums) EPLC_INLINE_LAMBDA {
      return Cursor<kSlotted, decltype(sums.template cursor<kSlotted>(0))...>{
          {present_, Nulls && nullable_, step.count}, Nulls, tuple_of(sums.template cursor<kSlotted>(step.count)...)};
    });
  }

  void restart(Env& env) {
    nullable_ = met_null_;
    present_.restart(env);
    with_each(sums_, [&](auto&... sums) { (sums.restart(env), ...); });
  }
  bool has_nulls() const { return nullable_; }

  template <class F>
  void parts(F&& f) {
    f(present_, sums_);
  }

 protected:
  template <class T>
  EPLC_INLINE Fit count_values(Env& env, const Demand& demand, const Strip<T>& strip) {
    met_null_ |= strip.has_nulls;
    return !met_null_ ? Fit::fits : nullable_ ? count_values(env, demand, strip.present) : Fit::again;
  }

  std::int64_t take_count(const Share& share) {
    return nullable_ ? present_.take(share.slot, share.forget) : share.rows;
  }

  Tuple<Sums...> sums_;

 private:
  template <bool Slotted, class... Cursors>
  struct Cursor {
    SpareCursor<Slotted> present;
    bool may_be_empty;
    Tuple<Cursors...> sums;

    template <class F>
    EPLC_INLINE void each(F f) {
      f(present);
      with_each(sums, [&](auto&... sum) EPLC_INLINE_LAMBDA { (f(sum), ...); });
    }
    EPLC_INLINE void leave(Slot slot, At i, At /*next*/) {
      each([&](auto& part) EPLC_INLINE_LAMBDA { part.leave(slot, i); });
    }
    EPLC_INLINE void enter(Slot slot, At i) {
      each([&](auto& part) EPLC_INLINE_LAMBDA { part.enter(slot, i); });
    }
    EPLC_INLINE auto read(Slot slot, std::int64_t rows) {
      const std::int64_t values = present.used ? present.tally.read(slot) : rows;
      const Long count(values, !may_be_empty || values > 0);
      return with_each(sums, [&](auto&... sum) EPLC_INLINE_LAMBDA { return Kind::result(count, slot, sum...); });
    }
    EPLC_INLINE void close() {
      each([](auto& part) EPLC_INLINE_LAMBDA { part.close(); });
    }
  };

  EPLC_APART Fit count_values(Env& env, const Demand& demand, const std::uint8_t* present) {
    std::uint64_t* amounts = present_.open(env, demand);
    if (amounts == nullptr) return Fit::never;
    const At count = demand.count;
    EPLC_VECTOR_LOOP
    for (At i = 0; i < count; ++i) amounts[i] = present[i];
    return Fit::fits;
  }

  Tally present_;
  bool nullable_ = false;
  bool met_null_ = false;
};

// In each `result`, `count` is null if it is 0.

struct CountColumn : CountedColumn<CountColumn> {
  using Argument = bool;

  Fit prepare(Env& env, const Demand& demand, const Strip<bool>& strip) { return count_values(env, demand, strip); }
  EPLC_INLINE static Long result(Long count, Slot /*slot*/) { return count.value; }
  void add_to(Env& /*env*/, const Share& share, Count& count) { count.add(take_count(share)); }
};

template <class Value>
struct IntegerSumColumn : CountedColumn<IntegerSumColumn<Value>, Tally> {
  using Argument = std::int64_t;

  Fit prepare(Env& env, const Demand& demand, const Strip<Argument>& strip) {
    std::uint64_t* amounts = this->sums_.first.open(env, demand);
    if (amounts == nullptr) return Fit::never;
    __builtin_memcpy(amounts, strip.values, demand.count * sizeof(Argument));
    return this->count_values(env, demand, strip);
  }
  template <class Sum>
  EPLC_INLINE static Value result(Long count, Slot slot, Sum& sum) {
    return {static_cast<decltype(Value::value)>(sum.read(slot)), count.present};
  }
  void add_to(Env& /*env*/, const Share& share, IntegerSum<Value>& sum) {
    sum.add(this->take_count(share), this->sums_.first.take(share.slot, share.forget));
  }
};

/// A floating sum, or with `Mean` an average.
template <class Value, bool Mean = false>
struct FloatingSumColumn : CountedColumn<FloatingSumColumn<Value, Mean>, FixedPointSum> {
  using Argument = double;

  Fit prepare(Env& env, const Demand& demand, Strip<double>& strip) {
    return worst(this->count_values(env, demand, strip), this->sums_.first.prepare(env, demand, strip.values));
  }
  template <class Sum>
  EPLC_INLINE static Value result(Long count, Slot slot, Sum& sum) {
    const double total = Mean ? sum.read(slot) / static_cast<double>(count.value) : sum.read(slot);
    return {static_cast<decltype(Value::value)>(total), count.present};
  }
  void add_to(Env& env, const Share& share, FloatingSum<Value, false>& sum) {
    sum.add(env, this->take_count(share), this->sums_.first.take(share.slot, share.forget));
  }
};

using AverageColumn = FloatingSumColumn<Double, true>;

struct DeviationColumn : CountedColumn<DeviationColumn, FixedPointSum, FixedPointSum, FixedPointSum> {
  using Argument = double;

  Fit prepare(Env& env, const Demand& demand, Strip<double>& strip) {
    double squares[kChunkRows];
    double errors[kChunkRows];
    const At count = demand.count;
    EPLC_VECTOR_LOOP
    for (At i = 0; i < count; ++i) {
      const DoubleDouble square = two_product(strip.values[i], strip.values[i]);
      squares[i] = square.high;
      errors[i] = square.low;
    }
    return worst(worst(count_values(env, demand, strip), nth<0>(sums_).prepare(env, demand, strip.values)),
                 worst(nth<1>(sums_).prepare(env, demand, squares), nth<2>(sums_).prepare(env, demand, errors)));
  }
  template <class Sum>
  EPLC_INLINE static Double result(Long count, Slot slot, Sum& values, Sum& squares, Sum& errors) {
    return deviation_of(count.value, values.read_precisely(slot), squares.read_precisely(slot), errors.read(slot));
  }
  void add_to(Env& env, const Share& share, StandardDeviation<false>& deviation) {
    with_each(sums_,
              [&](auto&... sums) { deviation.add(env, take_count(share), sums.take(share.slot, share.forget)...); });
  }
};

}  // namespace eplc::core
