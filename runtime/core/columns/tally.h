#pragma once

#include <cstdint>

#include "runtime/core/aggregate/exact_sum.h"
#include "runtime/core/columns/history.h"
#include "runtime/core/columns/step.h"

// Counts and sums are all made of integers that wrap: so they are exact, and nothing needs a branch.
// A `Cursor` is what the loop over a chunk needs of a class, as a value that can stay in registers.
namespace eplc::core {

/// For each group, a total.
class Totals {
 public:
  /// Without `Slotted` it holds the one total itself.
  template <bool Slotted>
  struct Cursor {
    std::uint64_t* totals = nullptr;
    std::uint64_t only = 0;

    EPLC_INLINE std::uint64_t& operator[](Slot slot) { return Slotted ? totals[slot] : only; }
    EPLC_INLINE std::int64_t read(Slot slot) { return static_cast<std::int64_t>((*this)[slot]); }
    EPLC_INLINE void close() const {
      if (!Slotted) totals[kOnlyGroup] = only;
    }
  };

  bool open(Env& env, const Demand& demand) { return totals_.extend(env, demand.slots); }

  template <bool Slotted>
  EPLC_INLINE Cursor<Slotted> cursor() {
    return {&totals_[0], Slotted ? 0 : totals_[kOnlyGroup]};
  }

  /// With `forget`, the group starts afresh.
  std::int64_t take(Slot slot, bool forget) {
    const std::uint64_t total = totals_[slot];
    if (forget) totals_[slot] = 0;
    return static_cast<std::int64_t>(total);
  }

  void restart(Env& env) { totals_.truncate(env); }
  void clear(Env& env) { totals_.clear(env); }

 private:
  Vec<std::uint64_t, kGrowing> totals_;
};

/// Totals of the rows' amounts, which it remembers until they leave.
class Tally : public Totals {
 public:
  template <bool Slotted>
  struct Cursor : Totals::Cursor<Slotted> {
    const std::uint64_t* amounts = nullptr;

    EPLC_INLINE void leave(Slot slot, At i) { (*this)[slot] -= amounts[i]; }
    EPLC_INLINE void enter(Slot slot, At i) { (*this)[slot] += amounts[i]; }
  };

  /// Where the amounts of the chunk go; null if there is no room.
  EPLC_APART std::uint64_t* open(Env& env, const Demand& demand) {
    return Totals::open(env, demand) && amounts_.open(env, demand.held) ? amounts_.chunk() : nullptr;
  }

  template <bool Slotted>
  EPLC_INLINE Cursor<Slotted> cursor(At count) {
    amounts_.commit(count);
    return {Totals::cursor<Slotted>(), amounts_.chunk()};
  }

  void clear(Env& env) {
    Totals::clear(env);
    amounts_.clear(env);
  }

 private:
  History<std::uint64_t> amounts_;
};

/// The cursor of a `Tally` that most data has no use for.
template <bool Slotted>
struct SpareCursor {
  Tally::Cursor<Slotted> tally;
  bool used;

  EPLC_INLINE SpareCursor(Tally& of, bool is_used, At count)
      : tally(is_used ? of.cursor<Slotted>(count) : Tally::Cursor<Slotted>()), used(is_used) {}

  EPLC_INLINE void leave(Slot slot, At i) { used ? tally.leave(slot, i) : void(); }
  EPLC_INLINE void enter(Slot slot, At i) { used ? tally.enter(slot, i) : void(); }
  EPLC_INLINE void close() const { used ? tally.close() : void(); }
};

/// Exact sums of doubles in fixed point. Each value is cut into a multiple of a coarse unit, and if that leaves
/// anything, one of a fine unit. The units follow the largest value and the number of rows; values that span more
/// than about 90 bits never fit, nor do NaN and the infinities.
class FixedPointSum {
 public:
  /// Makes two doubles that add up to a sum exactly.
  struct Units {
    int fine_bits;
    double coarse;
    double fine;

    EPLC_INLINE DoubleDouble join(std::int64_t coarse_total, std::int64_t fine_total) const {
      const std::int64_t rest = fine_total & ((std::int64_t{1} << fine_bits) - 1);
      return {static_cast<double>(coarse_total + (fine_total >> fine_bits)) * coarse, static_cast<double>(rest) * fine};
    }
  };

  template <bool Slotted>
  struct Cursor {
    Tally::Cursor<Slotted> coarse;
    SpareCursor<Slotted> fine;
    Units units;

    EPLC_INLINE void leave(Slot slot, At i) {
      coarse.leave(slot, i);
      fine.leave(slot, i);
    }
    EPLC_INLINE void enter(Slot slot, At i) {
      coarse.enter(slot, i);
      fine.enter(slot, i);
    }
    EPLC_INLINE double read(Slot slot) {
      if (!fine.used) return static_cast<double>(coarse.read(slot)) * units.coarse;
      const DoubleDouble sum = units.join(coarse.read(slot), fine.tally.read(slot));
      return sum.high + sum.low;
    }
    EPLC_INLINE DoubleDouble read_precisely(Slot slot) {
      const DoubleDouble sum = units.join(coarse.read(slot), fine.used ? fine.tally.read(slot) : 0);
      return two_sum(sum.high, sum.low);
    }
    EPLC_INLINE void close() const {
      coarse.close();
      fine.close();
    }
  };

  /// It uses up `values`.
  EPLC_APART Fit prepare(Env& env, const Demand& demand, double* values) {
    std::uint64_t* coarse = coarse_.open(env, demand);
    if (coarse == nullptr) return Fit::never;
    const Cut first = cut(values, demand.count, units_.coarse, coarse);
    if (first.exponent > kLargestExponent) return Fit::never;
    if (first.exponent > wanted_.exponent) wanted_.exponent = first.exponent + kSpareBits;
    while (demand.counted + demand.count > At{1} << wanted_.row_bits) wanted_.row_bits += kSpareBits;
    if (wanted_.exponent != layout_.exponent || wanted_.row_bits != layout_.row_bits) return Fit::again;
    wanted_.fine |= first.leaves_rest;
    if (!layout_.fine) return wanted_.fine ? Fit::again : Fit::fits;
    std::uint64_t* fine = fine_.open(env, demand);
    return fine == nullptr || cut(values, demand.count, units_.fine, fine).leaves_rest ? Fit::never : Fit::fits;
  }

  template <bool Slotted>
  EPLC_INLINE Cursor<Slotted> cursor(At count) {
    return {coarse_.cursor<Slotted>(count), {fine_, layout_.fine, count}, units_};
  }

  DoubleDouble take(Slot slot, bool forget) {
    return units_.join(coarse_.take(slot, forget), layout_.fine ? fine_.take(slot, forget) : 0);
  }

  void restart(Env& env) {
    layout_ = wanted_;
    units_ = layout_.units();
    coarse_.restart(env);
    fine_.restart(env);
  }

  template <class F>
  void parts(F&& f) {
    f(coarse_, fine_);
  }

 private:
  /// Between these, no unit or sum overflows or loses bits.
  static constexpr int kSmallestExponent = -900;
  static constexpr int kLargestExponent = 900;
  static constexpr int kSpareBits = 2;

  struct Layout {
    /// Values are below 2^exponent, and at most 2^row_bits count at once: so a coarse total fits a double.
    int exponent = kSmallestExponent;
    int row_bits = 12;
    bool fine = false;

    Units units() const {
      const int fine_bits = 62 - row_bits;
      const int coarse = exponent + row_bits - 52;
      return {fine_bits, power_of_two(coarse), power_of_two(coarse - fine_bits)};
    }
  };

  struct Cut {
    /// All values were below 2 to this power.
    int exponent;
    bool leaves_rest;
  };

  static double power_of_two(int exponent) {
    return bits_as<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
  }

  /// Takes the nearest multiple of `unit` out of each value. Adding `shift`
  /// rounds to such a multiple, and puts its factor in the low bits.
  EPLC_APART static Cut cut(double* values, At count, double unit, std::uint64_t* multiples) {
    const double shift = 0x1.8p52 * unit;
    std::uint64_t left = 0;
    std::int64_t largest = 0;
    EPLC_VECTOR_LOOP
    for (At i = 0; i < count; ++i) {
      largest = latest(largest, bits_as<std::int64_t>(values[i]) & INT64_MAX);
      const double shifted = values[i] + shift;
      multiples[i] = bits_as<std::uint64_t>(shifted) - bits_as<std::uint64_t>(shift);
      values[i] -= shifted - shift;
      left |= bits_as<std::uint64_t>(values[i]);
    }
    return {static_cast<int>(largest >> 52) - 1022, left << 1 != 0};
  }

  Layout layout_;
  Layout wanted_;
  Units units_ = layout_.units();
  Tally coarse_;
  Tally fine_;
};

}  // namespace eplc::core
