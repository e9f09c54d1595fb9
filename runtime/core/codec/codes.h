#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/core/value.h"

// Codes for unsigned words. Like everything that codes, each function serves both directions: given an `Io` that
// writes it writes `value`, given one that reads it ignores `value`, and either way it returns what is coded.
//
// An `Io` has:
//   kWrites
//   bits(value, count)    the low `count` bits, at most `kMostBits`
//   unary(value, limit)   `value` zeros, and a one unless there are `limit` of them; `limit` is below `kMostBits`
namespace eplc::core::codec {

inline constexpr unsigned kMostBits = 24;

/// The unsigned type of a number's width, or 32 bits if that is more.
template <class T>
using WordOf = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

EPLC_INLINE constexpr unsigned bit_length(std::uint32_t value) { return value == 0 ? 0 : 32 - __builtin_clz(value); }
EPLC_INLINE constexpr unsigned bit_length(std::uint64_t value) { return value == 0 ? 0 : 64 - __builtin_clzll(value); }

/// 0, -1, 1, -2 become 0, 1, 2, 3.
template <class Word>
EPLC_INLINE Word zigzag(Word value) {
  return value << 1 ^ (0 - (value >> (8 * sizeof(Word) - 1)));
}

template <class Word>
EPLC_INLINE Word unzigzag(Word value) {
  return value >> 1 ^ (0 - (value & 1));
}

template <class Io>
EPLC_INLINE bool code_flag(Io& io, bool value) {
  return io.bits(value ? 1 : 0, 1) != 0;
}

template <class Io, class Word>
EPLC_APART Word code_bits(Io& io, Word value, unsigned count) {
  Word result = 0;
  for (unsigned done = 0; done < count; done += kMostBits) {
    const unsigned part = count - done < kMostBits ? count - done : kMostBits;
    result |= static_cast<Word>(io.bits(static_cast<std::uint32_t>(value >> done), part)) << done;
  }
  return result;
}

/// Any number, to the bit.
template <class T, class Io>
T code_raw(Io& io, T value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(code_bits(io, static_cast<WordOf<T>>(value), 8 * sizeof(T)));
  } else {
    return bits_as<T>(code_bits(io, bits_as<WordOf<T>>(value), 8 * sizeof(T)));
  }
}

/// The value's length, then its bits: for values of which nothing is known.
template <class Io, class Word>
EPLC_APART Word code_sized(Io& io, Word value) {
  return code_bits(io, value, io.bits(bit_length(value | 1) - 1, sizeof(Word) == 8 ? 6 : 5) + 1);
}

/// The bits below the leading one of a value that is `length` bits long.
template <class Io, class Word>
Word code_below_lead(Io& io, Word value, unsigned length) {
  if (length == 0 || length > 8 * sizeof(Word)) return 0;
  return Word{1} << (length - 1) | code_bits(io, value, length - 1);
}

/// Elias gamma, extended to zero: as many zeros as the value has bits, a one, and the bits below its leading one.
template <class Io, class Word>
Word code_gamma(Io& io, Word value) {
  constexpr unsigned kRun = 16;
  unsigned length = 0;
  for (unsigned run = kRun; run == kRun && length <= 8 * sizeof(Word); length += run) {
    const unsigned left = bit_length(value) - length;
    run = io.unary(left < kRun ? left : kRun, kRun);
  }
  return code_below_lead(io, value, length);
}

/// Elias delta, extended to zero: the value's length in Elias gamma, and the bits below its leading one.
template <class Io, class Word>
Word code_delta(Io& io, Word value) {
  return code_below_lead(io, value, code_gamma(io, std::uint32_t{bit_length(value)}));
}

inline constexpr unsigned kRiceEscape = 10;

template <class Io, class Word>
EPLC_APART Word code_rice_in_parts(Io& io, Word value, unsigned low_bits) {
  const Word known = value >> low_bits;
  const unsigned high = io.unary(known < kRiceEscape ? static_cast<unsigned>(known) : kRiceEscape, kRiceEscape);
  if (high == kRiceEscape) return code_sized(io, value);
  const Word low =
      low_bits <= kMostBits ? io.bits(static_cast<std::uint32_t>(value), low_bits) : code_bits(io, value, low_bits);
  return static_cast<Word>(high) << low_bits | low;
}

/// A Rice code for values near `2^low_bits`. An outlier takes at most 16 bits more than its length.
/// A writer needs `bits_inline`, which is `bits` without the call.
template <class Io, class Word>
EPLC_INLINE Word code_rice(Io& io, Word value, unsigned low_bits) {
  if constexpr (Io::kWrites) {
    if (const Word high = value >> low_bits; high < kRiceEscape && high + low_bits < kMostBits) {
      io.bits_inline((static_cast<std::uint32_t>(value) << 1 | 1) << high, static_cast<unsigned>(high) + 1 + low_bits);
      return value;
    }
  }
  return code_rice_in_parts(io, value, low_bits);
}

/// The running mean of the bit lengths of recent values, which an outlier hardly moves.
class Magnitude {
 public:
  template <class Word>
  EPLC_INLINE void learn(Word value) {
    mean_ += ((static_cast<int>(bit_length(value)) << kScale) - mean_) >> kMemory;
  }
  /// Forgets all but this value.
  template <class Word>
  void assume(Word value) {
    mean_ = static_cast<std::int16_t>(bit_length(value) << kScale);
  }

  /// The Rice parameter that suits such values.
  EPLC_INLINE unsigned bits() const { return static_cast<unsigned>(mean_ + kBias) >> kScale; }
  EPLC_INLINE bool operator<(const Magnitude& other) const { return mean_ < other.mean_; }

  template <class A>
  void archive(A& a) {
    a(mean_);
  }

 private:
  /// The mean is in 256ths of a bit, and forgets with a factor of `1 - 2^-kMemory`.
  static constexpr int kScale = 8;
  static constexpr int kMemory = 3;
  static constexpr int kBias = 64;

  std::int16_t mean_ = 0;
};

/// A Rice code that follows the size of its values.
template <class Io>
EPLC_APART std::uint32_t code_adaptive(Io& io, std::uint32_t value, Magnitude& magnitude) {
  value = code_rice(io, value, magnitude.bits() < 31 ? magnitude.bits() : 31);
  magnitude.learn(value);
  return value;
}

}  // namespace eplc::core::codec
