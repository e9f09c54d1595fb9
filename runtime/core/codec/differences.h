#pragma once

#include <cstdint>

#include "runtime/core/codec/codes.h"

// Codes whose only state is the last value or two.
namespace eplc::core::codec {

/// The change of a value's change, in Elias delta: a regular counter or clock takes one bit.
template <class Word>
class DeltaOfDelta {
 public:
  template <class Io>
  Word code(Io& io, Word value) {
    change_ += unzigzag(code_delta(io, zigzag(static_cast<Word>(value - last_ - change_))));
    return last_ += change_;
  }

 private:
  Word last_ = 0;
  Word change_ = 0;
};

/// The bits in which a floating number differs from the last one, so NaNs and the sign of zero survive.
/// Where that saves nothing, it sends the raw bits. `Word` is the unsigned type of the number's width.
template <class Word>
class FloatXor {
 public:
  Word last() const { return last_; }

  template <class Io>
  EPLC_APART Word code(Io& io, Word value) {
    const Word known = value ^ last_;
    const Word difference = cost_ >= kWidth << 4 ? code_bits(io, known, kWidth) : code_difference(io, known);
    const unsigned cost = difference == 0 ? 1 : bit_length(difference) - trailing_zeros(difference) + (2 * kPlaceBits);
    cost_ += cost - (cost_ >> 4);
    return last_ ^= difference;
  }

  template <class A>
  void archive(A& a) {
    a(last_, cost_);
  }

 private:
  static constexpr unsigned kWidth = 8 * sizeof(Word);
  static constexpr unsigned kPlaceBits = kWidth == 64 ? 6 : 5;

  static unsigned trailing_zeros(Word word) { return bit_length(static_cast<Word>(word ^ (word - 1))) - 1; }

  template <class Io>
  static Word code_difference(Io& io, Word difference) {
    if (code_flag(io, difference == 0)) return 0;
    const unsigned zeros = io.bits(trailing_zeros(difference), kPlaceBits);
    return (code_sized(io, static_cast<Word>(difference >> zeros >> 1)) << 1 | 1) << zeros;
  }

  Word last_ = 0;
  /// Sixteen times the running mean of the bits that a difference takes.
  std::uint16_t cost_ = 0;
};

}  // namespace eplc::core::codec
