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

/// Each half of `a` plus `step` where that of `signs` is not negative, and else minus it.
EPLC_INLINE std::uint32_t add_signed(std::uint32_t a, std::uint32_t signs, std::uint32_t step) {
  const std::uint32_t negative = signs >> 15 & 0x00010001;
  const std::uint32_t steps = ((negative ^ 0x00010001) * step) | (negative * (0x10000 - step));
#ifdef __ARM_FEATURE_SIMD32
  __asm__("sadd16 %0, %0, %1" : "+r"(a) : "r"(steps) : "cc");
  return a;
#else
  return ((a + steps) & 0xFFFF) | ((a & 0xFFFF0000) + (steps & 0xFFFF0000));
#endif
}

}  // namespace pair

/// The latest changes of a channel's small integers, newest first, whichever column they were in.
struct History {
  static constexpr unsigned kPairs = 6;
  std::uint32_t changes[kPairs] = {};

  /// Only the low 16 bits of a change are kept: a column that jumps further gains nothing from the others.
  EPLC_INLINE void push(std::uint32_t change) {
    std::uint32_t newer = change << 16;
    EPLC_UNROLL for (std::uint32_t& both : changes) {
      const std::uint32_t older = both;
      both = older << 16 | newer >> 16;
      newer = older;
    }
  }

  template <class A>
  void archive(A& a) {
    a(changes);
  }
};

/// Guesses a column's next change from the history of all columns: a sign-sign least-mean-squares filter.
class CrossChannel {
 public:
  EPLC_INLINE std::uint32_t guess(const History& history) const {
    std::uint32_t sum = 1U << (kScale - 1);
    EPLC_UNROLL for (unsigned i = 0; i < History::kPairs; ++i) {
      sum = pair::add_products(sum, weights_[i], history.changes[i]);
    }
    return static_cast<std::int32_t>(sum) >> kScale;
  }

  EPLC_INLINE void study(std::int32_t error, const History& history, std::uint32_t step) {
    if (error == 0) return;
    const std::uint32_t flip = error < 0 ? 0x80008000 : 0;
    EPLC_UNROLL for (unsigned i = 0; i < History::kPairs; ++i) {
      weights_[i] = pair::add_signed(weights_[i], history.changes[i] ^ flip, step);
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
