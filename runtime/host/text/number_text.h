#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/host/text/bytes.h"

// Each function writes a number at `to` and returns its end. It may use all of `kNumberRoom` bytes.
namespace eplc::host {

inline constexpr std::size_t kNumberRoom = 48;

/// The eight digits of `value` as bytes from 0 to 9, the first one lowest.
EPLC_INLINE std::uint64_t spread_digits(std::uint64_t value) {
  const std::uint64_t high = value * 109951163 >> 40;
  const std::uint64_t fours = (value << 32) - (high * ((std::uint64_t{10000} << 32) - 1));
  const std::uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007F;
  const std::uint64_t twos = (fours << 16) - (hundreds * ((100 << 16) - 1));
  const std::uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000F;
  return (twos << 8) - (tens * ((10 << 8) - 1));
}

/// Below 10^8.
EPLC_INLINE char* write_few_digits(char* to, std::uint64_t value) {
  const std::uint64_t digits = spread_digits(value);
  const int zero_bits = __builtin_ctzll(digits | std::uint64_t{1} << 56) & ~7;
  store(to, 0, (digits | each_byte('0')) >> zero_bits);
  return to + 8 - (zero_bits / 8);
}

EPLC_INLINE char* write_eight_digits(char* to, std::uint64_t value) {
  store(to, 0, spread_digits(value) | each_byte('0'));
  return to + 8;
}

EPLC_INLINE char* write_digits(char* to, std::uint64_t value) {
  constexpr std::uint64_t kEight = kPowersOfTen[8];
  if (value < kEight) return write_few_digits(to, value);
  const std::uint64_t high = value / kEight;
  to = high < kEight ? write_few_digits(to, high)
                     : write_eight_digits(write_few_digits(to, high / kEight), high % kEight);
  return write_eight_digits(to, value % kEight);
}

EPLC_INLINE char* write_integer(char* to, std::int64_t value) {
  const auto sign = static_cast<std::uint64_t>(value >> 63);
  *to = '-';
  return write_digits(to + (sign & 1), (static_cast<std::uint64_t>(value) ^ sign) - sign);
}

/// The shortest text that reads back as `value`, and never looks like an integer: `7.0`, `1e+17`, `NaN`, `-Infinity`.
char* write_floating(char* to, double value);
char* write_floating(char* to, float value);

}  // namespace eplc::host
