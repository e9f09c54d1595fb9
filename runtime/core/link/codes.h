#pragma once

#include <cstdint>

#include "runtime/core/link/frame.h"

// Codes for unsigned words. Like everything that codes, each function serves both directions: given a `FrameWriter`
// it writes `value`, given a `FrameReader` it ignores `value`, and either way it returns what is on the link.
namespace eplc::core::link {

EPLC_INLINE unsigned bit_length(std::uint32_t value) { return value == 0 ? 0 : 32 - __builtin_clz(value); }
EPLC_INLINE unsigned bit_length(std::uint64_t value) { return value == 0 ? 0 : 64 - __builtin_clzll(value); }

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
Word code_bits(Io& io, Word value, unsigned count) {
  Word result = 0;
  for (unsigned done = 0; done < count; done += kMostBits) {
    const unsigned part = count - done < kMostBits ? count - done : kMostBits;
    result |= static_cast<Word>(io.bits(static_cast<std::uint32_t>(value >> done), part)) << done;
  }
  return result;
}

/// The value's length, then its bits: for values of which nothing is known.
template <class Io, class Word>
Word code_sized(Io& io, Word value) {
  return code_bits(io, value, io.bits(bit_length(value | 1) - 1, sizeof(Word) == 8 ? 6 : 5) + 1);
}

/// A Rice code for values near `2^low_bits`. An outlier takes at most 16 bits more than its length.
template <class Io, class Word>
Word code_rice(Io& io, Word value, unsigned low_bits) {
  constexpr unsigned kEscape = 10;
  const unsigned high =
      io.unary(value >> low_bits < kEscape ? static_cast<unsigned>(value >> low_bits) : kEscape, kEscape);
  if (high == kEscape) return code_sized(io, value);
  const Word low =
      low_bits <= kMostBits ? io.bits(static_cast<std::uint32_t>(value), low_bits) : code_bits(io, value, low_bits);
  return static_cast<Word>(high) << low_bits | low;
}

/// The running mean of the bit lengths of recent values, which an outlier hardly moves.
class Magnitude {
 public:
  template <class Word>
  EPLC_INLINE void learn(Word value) {
    const int length = static_cast<int>(bit_length(value)) << kScale;
    mean_ = mean_ < 0 ? length : mean_ + ((length - mean_) >> kMemory);
  }

  /// The Rice parameter that suits such values.
  EPLC_INLINE unsigned bits() const { return (mean_ + kBias) >> kScale; }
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

  /// Negative before the first value.
  std::int16_t mean_ = -1;
};

/// A Rice code that follows the size of its values.
template <class Io>
std::uint32_t code_adaptive(Io& io, std::uint32_t value, Magnitude& magnitude) {
  value = code_rice(io, value, magnitude.bits() < 31 ? magnitude.bits() : 31);
  magnitude.learn(value);
  return value;
}

}  // namespace eplc::core::link
