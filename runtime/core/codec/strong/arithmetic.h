#pragma once

#include <cstdint>

#include "runtime/core/codec/codes.h"

// A binary arithmetic coder. Both ends are an `Io` for the codes of `codes.h`, but for `unary`.
namespace eplc::core::codec {

/// The chance of a one, in 65,536ths: from 1 to 65,535.
using Chance = std::uint32_t;

/// The numbers that stand for all that has been coded, less the leading bytes on which they agree.
class Interval {
 public:
  /// The last bits of a code, from the most significant one down.
  struct Tail {
    std::uint32_t bits = 0;
    unsigned count = 0;
  };

  /// The shortest tail that may be followed by anything.
  Tail open_tail() const {
    return shortest([&](std::uint64_t first, std::uint64_t size) { return first + size - 1 <= high_; });
  }
  /// The shortest tail that zeros follow.
  Tail closed_tail() const {
    return shortest([&](std::uint64_t first, std::uint64_t /*size*/) { return first <= high_; });
  }

 protected:
  EPLC_INLINE std::uint32_t middle(Chance one) const {
    return low_ + static_cast<std::uint32_t>(std::uint64_t{high_ - low_} * one >> 16);
  }
  EPLC_INLINE void choose(bool bit, std::uint32_t middle) {
    high_ = bit ? middle : high_;
    low_ = bit ? low_ : middle + 1;
  }

  /// How many even bits one division can code: at least one, unless the interval is a single number.
  EPLC_INLINE unsigned even_bits(unsigned wanted) const {
    const unsigned width = bit_length(high_ - low_);
    const unsigned most = width > 12 ? width - 11 : 1;
    return wanted < most ? wanted : most;
  }
  EPLC_INLINE std::uint32_t share(unsigned count) const {
    return static_cast<std::uint32_t>((std::uint64_t{high_ - low_} + 1) >> count);
  }
  EPLC_INLINE void choose_share(std::uint32_t which, std::uint32_t size) {
    low_ += which * size;
    high_ = low_ + size - 1;
  }

  EPLC_INLINE bool has_settled_byte() const { return (low_ ^ high_) >> 24 == 0; }
  EPLC_INLINE std::uint8_t take_byte() {
    const auto byte = static_cast<std::uint8_t>(low_ >> 24);
    low_ <<= 8;
    high_ = high_ << 8 | 0xFF;
    return byte;
  }

  std::uint32_t low_ = 0;
  std::uint32_t high_ = UINT32_MAX;

 private:
  template <class Fits>
  Tail shortest(Fits fits) const {
    for (unsigned count = 0;; ++count) {
      const std::uint64_t size = std::uint64_t{1} << (32 - count);
      const std::uint64_t first = (low_ + size - 1) & ~(size - 1);
      if (fits(first, size)) return {static_cast<std::uint32_t>(first), count};
    }
  }
};

/// The caller ends the code with one of the tails.
class ArithmeticEncoder : public Interval {
 public:
  static constexpr bool kWrites = true;
  using Put = void (*)(void* user, std::uint8_t byte);

  ArithmeticEncoder(Put put, void* user) : put_(put), user_(user) {}

  EPLC_INLINE bool bit(bool value, Chance one) {
    choose(value, middle(one));
    settle();
    return value;
  }

  std::uint32_t bits(std::uint32_t value, unsigned count) {
    for (unsigned left = count; left > 0;) {
      const unsigned part = even_bits(left);
      left -= part;
      choose_share(value >> left & ((1U << part) - 1), share(part));
      settle();
    }
    return value & ((1U << count) - 1);
  }

  static bool overran() { return false; }

 private:
  EPLC_INLINE void settle() {
    while (has_settled_byte()) put_(user_, take_byte());
  }

  Put put_;
  void* user_;
};

class ArithmeticDecoder : public Interval {
 public:
  static constexpr bool kWrites = false;
  /// It is also asked for bytes beyond the end.
  using Get = std::uint8_t (*)(const void* user, std::uint32_t position);

  ArithmeticDecoder(Get get, const void* user, std::uint32_t size) : get_(get), user_(user), size_(size) {
    for (std::uint32_t i = 0; i < kAhead; ++i) code_ = code_ << 8 | get_(user_, i);
  }

  EPLC_INLINE bool bit(bool /*value*/, Chance one) {
    const std::uint32_t split = middle(one);
    const bool value = code_ <= split;
    choose(value, split);
    settle();
    return value;
  }

  std::uint32_t bits(std::uint32_t /*value*/, unsigned count) {
    std::uint32_t value = 0;
    while (count > 0) {
      const unsigned part = even_bits(count);
      const std::uint32_t which = (code_ - low_) / share(part) & ((1U << part) - 1);
      choose_share(which, share(part));
      settle();
      value = value << part | which;
      count -= part;
    }
    return value;
  }

  /// Without the tail.
  std::uint32_t bytes() const { return bytes_; }
  /// The code is nonsense, and loops that it drives should end.
  bool overran() const { return bytes_ > size_; }

 private:
  static constexpr std::uint32_t kAhead = 4;

  EPLC_INLINE void settle() {
    for (; has_settled_byte(); take_byte()) code_ = code_ << 8 | get_(user_, kAhead + bytes_++);
  }

  Get get_;
  const void* user_;
  std::uint32_t size_;
  std::uint32_t code_ = 0;
  std::uint32_t bytes_ = 0;
};

}  // namespace eplc::core::codec
