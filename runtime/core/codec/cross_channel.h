#pragma once

#include <cstdint>

#include "runtime/core/value.h"

// Even at -Os: a loop would double the instructions of a sample.
#define EPLC_UNROLL _Pragma("GCC unroll 6")

namespace eplc::core::codec {

/// Two 16-bit numbers in a word, as the DSP instructions of a Cortex-M4 take them. Sums wrap.
namespace pair {

EPLC_INLINE std::int32_t low(std::uint32_t both) { return static_cast<std::int16_t>(both); }
EPLC_INLINE std::int32_t high(std::uint32_t both) { return static_cast<std::int16_t>(both >> 16); }

EPLC_INLINE std::uint32_t add_products(std::uint32_t sum, std::uint32_t a, std::uint32_t b) {
#ifdef __ARM_FEATURE_SIMD32
  __asm__("smlad %0, %1, %2, %0" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
#else
  return sum + static_cast<std::uint32_t>(low(a) * low(b)) + static_cast<std::uint32_t>(high(a) * high(b));
#endif
}

/// Each half of `a` plus that of `up` where that of `signs` is not negative, and else plus that of `down`.
EPLC_INLINE std::uint32_t add_by_sign(std::uint32_t a, std::uint32_t signs, std::uint32_t up, std::uint32_t down) {
#ifdef __ARM_FEATURE_SIMD32
  __asm__("ssub16 %1, %1, %4\n sel %1, %2, %3\n sadd16 %0, %0, %1"
          : "+r"(a), "+&r"(signs)
          : "r"(up), "r"(down), "r"(0)
          : "cc");
  return a;
#else
  const std::uint32_t lower = a + (low(signs) < 0 ? down : up);
  const std::uint32_t upper = (a >> 16) + ((high(signs) < 0 ? down : up) >> 16);
  return (lower & 0xFFFF) | upper << 16;
#endif
}

}  // namespace pair

/// The latest changes of a channel's small integers, newest first, whichever column they were in.
class History {
 public:
  static constexpr unsigned kPairs = 6;

  /// Only the low 16 bits of a change are kept: a column that jumps further gains nothing from the others.
  EPLC_INLINE void push(std::uint32_t change) {
    const std::uint32_t at = (at_ == 0 ? kTaps : at_) - 1;
    changes_[at] = changes_[at + kTaps] = static_cast<std::int16_t>(change);
    at_ = at;
  }

  EPLC_INLINE std::uint32_t pair(unsigned i) const {
    std::uint32_t both = 0;
    __builtin_memcpy(&both, changes_ + at_ + (2 * i), sizeof both);
    return both;
  }

  template <class A>
  void archive(A& a) {
    a(changes_, at_);
    at_ %= kTaps;
  }

 private:
  static constexpr unsigned kTaps = 2 * kPairs;

  /// A ring that is there twice, so that it can be read in one piece.
  std::int16_t changes_[2 * kTaps] = {};
  std::uint32_t at_ = 0;
};

/// Guesses a column's next change from the history of all columns: a sign-sign least-mean-squares filter.
class CrossChannel {
 public:
  EPLC_INLINE std::uint32_t guess(const History& history) const {
    std::uint32_t sum = 1U << (kScale - 1);
    EPLC_UNROLL for (unsigned i = 0; i < History::kPairs; ++i) {
      sum = pair::add_products(sum, weights_[i], history.pair(i));
    }
    return static_cast<std::int32_t>(sum) >> kScale;
  }

  EPLC_INLINE void study(std::int32_t error, const History& history, std::uint32_t step) {
    if (error == 0) return;
    const std::uint32_t up = (error > 0 ? step : 0x10000 - step) * 0x10001;
    const std::uint32_t down = 0x10000 - up;
    EPLC_UNROLL for (unsigned i = 0; i < History::kPairs; ++i) {
      weights_[i] = pair::add_by_sign(weights_[i], history.pair(i), up, down);
    }
  }

  template <class A>
  void archive(A& a) {
    a(weights_);
  }

 private:
  static constexpr int kScale = 12;

  std::uint32_t weights_[History::kPairs] = {};
};

}  // namespace eplc::core::codec
