#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "runtime/host/event.h"

// The readers' fast paths. They look at eight bytes at a time, so they only work inside a `TextFile`'s window.
namespace eplc::host {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

constexpr std::uint64_t each_byte(std::uint8_t byte) { return byte * std::uint64_t{0x0101010101010101}; }

/// Marks, with their top bit, bytes that are below `limit`. Only the first mark is exact.
constexpr std::uint64_t bytes_below(std::uint64_t word, std::uint8_t limit) {
  return (word - each_byte(limit)) & ~word & each_byte(0x80);
}
constexpr std::uint64_t bytes_equal(std::uint64_t word, char byte) { return bytes_below(word ^ each_byte(byte), 1); }
constexpr std::uint64_t non_digits(std::uint64_t word) {
  return (((word ^ each_byte('0')) + each_byte(0x76)) | word) & each_byte(0x80);
}

EPLC_INLINE bool is_ascii(const char* at, const char* end) {
  std::uint64_t all = 0;
  for (; end - at >= 8; at += 8) all |= load<std::uint64_t>(at);
  all |= load<std::uint64_t>(at) & ((std::uint64_t{1} << 8 * (end - at)) - 1);
  return (all & each_byte(0x80)) == 0;
}

/// The first byte from `at` on that `mark` marks.
template <class Mark>
EPLC_INLINE const char* scan_until(const char* at, Mark mark) {
  for (;; at += 8) {
    if (const std::uint64_t marks = mark(load<std::uint64_t>(at))) return at + (__builtin_ctzll(marks) / 8);
  }
}

inline constexpr std::uint64_t kPowersOfTen[] = {1,
                                                 10,
                                                 100,
                                                 1000,
                                                 10000,
                                                 100000,
                                                 1000000,
                                                 10000000,
                                                 100000000,
                                                 1000000000,
                                                 10000000000,
                                                 100000000000,
                                                 1000000000000,
                                                 10000000000000,
                                                 100000000000000,
                                                 1000000000000000,
                                                 10000000000000000,
                                                 100000000000000000,
                                                 1000000000000000000};
/// This many digits always fit 63 bits.
inline constexpr std::ptrdiff_t kSafeDigits = 18;

/// Appends the digits at `at` to `value`, which may wrap, and returns their end.
EPLC_INLINE const char* scan_digits(const char* at, std::uint64_t& value) {
  for (;;) {
    const std::uint64_t others = non_digits(load<std::uint64_t>(at));
    std::uint64_t word = load<std::uint64_t>(at) ^ each_byte('0');
    const int count = others != 0 ? __builtin_ctzll(others) / 8 : 8;
    if (count == 0) return at;
    word <<= 64 - (8 * count);
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
    word = (word * 10000 + (word >> 32)) & 0xFFFFFFFF;
    value = value * kPowersOfTen[count] + word;
    at += count;
    if (count < 8) return at;
  }
}

/// Reads `-12` and returns its end; null if there is no such number that fits.
template <class T>
EPLC_INLINE const char* scan_integer(const char* at, T& value) {
  const bool negative = *at == '-';
  at += static_cast<int>(negative);
  std::uint64_t digits = 0;
  const char* end = scan_digits(at, digits);
  if (end == at || end - at > kSafeDigits || digits > static_cast<std::uint64_t>(std::numeric_limits<T>::max())) {
    return nullptr;
  }
  value = static_cast<T>(negative ? 0 - digits : digits);
  return end;
}

/// Reads `-12.5` and returns its end; null if one exact division does not give the nearest value.
template <class T>
EPLC_INLINE const char* scan_decimal(const char* at, char decimal_mark, T& value) {
  const bool negative = *at == '-';
  at += static_cast<int>(negative);
  std::uint64_t digits = 0;
  const char* point = scan_digits(at, digits);
  const char* fraction = *point == decimal_mark ? point + 1 : point;
  const char* end = fraction != point ? scan_digits(fraction, digits) : point;
  if (point == at || end - at > kSafeDigits || digits > std::uint64_t{1} << 53) return nullptr;
  const double nearest = static_cast<double>(static_cast<std::int64_t>(digits)) /
                         static_cast<double>(static_cast<std::int64_t>(kPowersOfTen[end - fraction]));
  const auto bits = core::bits_as<std::uint64_t>(nearest);
  // Rounding twice is only wrong if the double lies exactly between two floats.
  if (std::is_same_v<T, float> && (bits & 0x1FFFFFFF) == 0x10000000) return nullptr;
  value = static_cast<T>(core::bits_as<double>(bits | static_cast<std::uint64_t>(negative) << 63));
  return end;
}

/// Reads a plainly written number into `to`, and returns its end. Null leaves the text to `parse_scalar`.
EPLC_INLINE const char* scan_number(const char* at, core::FieldType type, char decimal_mark, char* to) {
  return with_type(type, [&](auto value) __attribute__((always_inline)) -> const char* {
    using T = decltype(value);
    const char* end = nullptr;
    if constexpr (std::is_floating_point_v<T>) {
      end = scan_decimal(at, decimal_mark, value);
    } else if constexpr (std::is_signed_v<T>) {
      end = scan_integer(at, value);
    }
    store(to, 0, value);
    return end;
  });
}

}  // namespace eplc::host
