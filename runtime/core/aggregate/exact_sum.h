#pragma once

#include <cstdint>

#include "runtime/core/storage/buffer.h"

namespace eplc::core {

/// A number as two doubles that do not overlap.
struct DoubleDouble {
  double high = 0;
  double low = 0;
};

/// `a + b` and its rounding error (Knuth).
EPLC_INLINE DoubleDouble two_sum(double a, double b) {
  const double sum = a + b;
  const double from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

/// `a * b` and its rounding error (Dekker), without a fused multiply-add.
EPLC_INLINE DoubleDouble two_product(double a, double b) {
  const auto split = [](double x) {
    const double scaled = x * 134217729.0;  // 2^27 + 1
    const double high = scaled - (scaled - x);
    return DoubleDouble{high, x - high};
  };
  const DoubleDouble x = split(a);
  const DoubleDouble y = split(b);
  const double product = a * b;
  return {product, (((x.high * y.high - product) + x.high * y.low) + x.low * y.high) + x.low * y.low};
}

/// An integer in two's complement, in units of the smallest double, wide enough for any sum of finite doubles.
struct WideSum {
  static constexpr int kLimbs = 68;
  std::uint32_t limbs[kLimbs] = {};

  void add(double value) {
    const auto bits = bits_as<std::uint64_t>(value);
    const int exponent = static_cast<int>(bits >> 52 & 0x7FF);
    const std::uint64_t mantissa = (bits & (kHiddenBit - 1)) | (exponent != 0 ? kHiddenBit : 0);
    const int shift = exponent != 0 ? exponent - 1 : 0;
    const std::uint64_t low = mantissa << shift % 32;
    const std::uint32_t pieces[] = {static_cast<std::uint32_t>(low), static_cast<std::uint32_t>(low >> 32),
                                    static_cast<std::uint32_t>(mantissa >> 32 >> (32 - shift % 32))};
    std::int64_t carry = 0;
    for (int i = 0, at = shift / 32; at < kLimbs && (i < 3 || carry != 0); ++i, ++at) {
      const std::int64_t piece = i < 3 ? pieces[i] : 0;
      carry += limbs[at] + (bits >> 63 != 0 ? -piece : piece);
      limbs[at] = static_cast<std::uint32_t>(carry);
      carry >>= 32;
    }
  }

  /// The nearest double, ties to even; exactly 0 only if the sum is.
  double rounded() const {
    if (limbs[kLimbs - 1] >> 31 != 0) return -negated().rounded();
    int top = kLimbs - 1;
    while (top > 1 && limbs[top] == 0) --top;
    std::uint64_t leading = std::uint64_t{limbs[top]} << 32 | limbs[top - 1];
    if (top == 1 && leading < 2 * kHiddenBit) return bits_as<double>(leading);
    int shift = 32 * (top - 1);
    if (top > 1) {
      const int room = __builtin_clzll(leading);
      const std::uint64_t next = std::uint64_t{limbs[top - 2]} << room;
      bool inexact = static_cast<std::uint32_t>(next) != 0;
      for (int i = 0; i < top - 2; ++i) inexact |= limbs[i] != 0;
      leading = leading << room | next >> 32 | (inexact ? 1 : 0);
      shift -= room;
    }
    const auto bits = bits_as<std::uint64_t>(static_cast<double>(leading));
    const std::int64_t exponent = static_cast<std::int64_t>(bits >> 52) + shift - 1074;
    if (exponent >= 0x7FF) return __builtin_inf();
    return bits_as<double>(static_cast<std::uint64_t>(exponent) << 52 | (bits & (kHiddenBit - 1)));
  }

  template <class F>
  void parts(F&& f) {
    f(limbs);
  }

 private:
  static constexpr std::uint64_t kHiddenBit = std::uint64_t{1} << 52;

  WideSum negated() const {
    WideSum result;
    bool carry = true;
    for (int i = 0; i < kLimbs; ++i) {
      result.limbs[i] = ~limbs[i] + (carry ? 1 : 0);
      carry = carry && limbs[i] == 0;
    }
    return result;
  }
};

/// The sum of the values added and not yet removed, rounded once. So it never drifts, does not depend on their order,
/// and recovers when a NaN or an infinity leaves. Two doubles hold it while they can, and a `WideSum` otherwise.
template <bool Fixed>
class ExactSum {
 public:
  EPLC_INLINE void apply(Env& env, Change change, double value) {
    if (EPLC_UNLIKELY(!add_exactly(change == Change::insert ? value : -value))) spill(env, change, value);
  }

  /// For a local variable in a loop. A copy spills, so that this one can stay in registers.
  EPLC_INLINE void insert_locally(Env& env, double value) {
    if (!EPLC_UNLIKELY(!add_exactly(value))) return;
    ExactSum copy = *this;
    copy.spill(env, Change::insert, value);
    *this = copy;
  }

  EPLC_INLINE void add(Env& env, DoubleDouble sum) {
    apply(env, Change::insert, sum.high);
    if (sum.low != 0) apply(env, Change::insert, sum.low);
  }

  EPLC_INLINE DoubleDouble precise() const { return EPLC_UNLIKELY(spilled()) ? spill_[0].total : two_sum(high_, low_); }
  EPLC_INLINE double value() const { return precise().high; }
  EPLC_INLINE bool is_zero() const { return high_ + low_ == 0; }

  template <class F>
  void parts(F&& f) {
    f(high_, low_, spill_);
  }

 private:
  struct Spill {
    WideSum finite;
    /// How many of the values are NaN, +infinity and -infinity.
    std::int64_t special[3] = {};
    DoubleDouble total;
    template <class F>
    void parts(F&& f) {
      f(finite, special, total.high, total.low);
    }
  };

  /// Whether two doubles hold the new sum; if not, nothing changes.
  EPLC_INLINE bool add_exactly(double value) {
    const DoubleDouble high = two_sum(high_, value);
    const DoubleDouble low = two_sum(low_, high.low);
    if (EPLC_UNLIKELY(low.low != 0)) return false;
    high_ = high.high;
    low_ = low.high;
    return true;
  }

  /// A NaN in `high_` sends every value to `spill`.
  bool spilled() const { return __builtin_isnan(high_); }

  EPLC_COLD void spill(Env& env, Change change, double value) {
    if (!spilled()) {
      if (!spill_.push(env, {})) return;
      spill_[0].finite.add(high_);
      spill_[0].finite.add(low_);
      high_ = __builtin_nan("");
    }
    Spill& wide = spill_[0];
    if (__builtin_isfinite(value)) {
      wide.finite.add(change == Change::insert ? value : -value);
    } else {
      wide.special[__builtin_isnan(value) ? 0 : 1 + (value < 0)] += change == Change::insert ? 1 : -1;
    }
    if (round(wide)) {
      high_ = wide.total.high;
      low_ = wide.total.low;
      spill_.truncate(env);
    }
  }

  /// Sets the total, and tells whether two doubles hold it exactly.
  static bool round(Spill& wide) {
    const double up = wide.special[1] > 0 ? __builtin_inf() : 0;
    const double down = wide.special[2] > 0 ? __builtin_inf() : 0;
    wide.total = {wide.special[0] > 0 ? __builtin_nan("") : up - down, 0};
    if (wide.total.high == 0) wide.total.high = wide.finite.rounded();
    if (!__builtin_isfinite(wide.total.high)) return false;
    WideSum rest = wide.finite;
    rest.add(-wide.total.high);
    wide.total.low = rest.rounded();
    rest.add(-wide.total.low);
    return rest.rounded() == 0;
  }

  double high_ = 0;
  double low_ = 0;
  Vec<Spill, Fixed ? 1 : kGrowing> spill_;
};

}  // namespace eplc::core
