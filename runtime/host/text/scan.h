#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "runtime/host/text/bytes.h"

// Plainly written numbers, read without a loop or a branch on their digits. Each function takes all the text from `at`
// to `end`, or gives false and leaves it to `parse_scalar`. They read around it, so it must be in a `TextWindow`.
namespace eplc::host {

/// The number whose eight digits are the bytes of `word`, each from 0 to 9, the first one lowest.
EPLC_INLINE std::uint64_t join_digits(std::uint64_t word) {
  word = (word * ((10 << 8) + 1) >> 8) & 0x00FF00FF00FF00FF;
  word = (word * ((100 << 16) + 1) >> 16) & 0x0000FFFF0000FFFF;
  return word * ((std::uint64_t{10000} << 32) + 1) >> 32;
}

/// The same for sixteen.
EPLC_INLINE std::uint64_t join_digits(UnsignedBytes digits) {
#ifdef __SSE2__
  const __m128i twos =
      _mm_srli_epi16(_mm_mullo_epi16(core::bits_as<__m128i>(digits), _mm_set1_epi16((10 << 8) + 1)), 8);
  const __m128i fours = _mm_madd_epi16(twos, _mm_set1_epi32((1 << 16) + 100));
  const __m128i eights = _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32((1 << 16) + 10000));
  const auto halves = load<std::uint64_t>(&eights);
  return ((halves & 0xFFFFFFFF) * kPowersOfTen[8]) + (halves >> 32);
#else
  return (join_digits(load<std::uint64_t>(&digits)) * kPowersOfTen[8]) + join_digits(load<std::uint64_t>(&digits, 8));
#endif
}

/// From 1 to 19 digits.
EPLC_INLINE bool scan_digits(const char* at, const char* end, std::uint64_t& value) {
  const auto size = static_cast<std::size_t>(end - at);
  const auto word = [&](std::ptrdiff_t back, std::uint64_t& digits) {
    digits = (load<std::uint64_t>(end - back - 8) ^ each_byte('0')) & last_bytes<std::uint64_t>(end - at - back);
    return (((digits + each_byte(0x76)) | digits) & each_byte(0x80)) == 0;
  };
  std::uint64_t digits = 0;
  if (size - 1 < 8) {
    const bool valid = word(0, digits);
    value = join_digits(digits);
    return valid;
  }
  if (size - 1 >= 19) return false;
  const UnsignedBytes last = (load<UnsignedBytes>(end - 16) - '0') & last_bytes<UnsignedBytes>(end - at);
  if (size > 16 && !word(16, digits)) return false;
  value = (size > 16 ? join_digits(digits) * kPowersOfTen[16] : 0) + join_digits(last);
  return top_bits(last > 9) == 0;
}

/// `-12`, if it fits.
template <class T>
EPLC_INLINE bool scan_integer(const char* at, const char* end, T& value) {
  const auto negative = static_cast<std::uint64_t>(*at == '-');
  std::uint64_t digits = 0;
  const bool valid = scan_digits(at + negative, end, digits);
  value = static_cast<T>((digits ^ (0 - negative)) + negative);
  return valid && digits <= static_cast<std::uint64_t>(std::numeric_limits<T>::max());
}

/// `digits` over ten to the `decimals`.
struct Decimal {
  std::uint64_t digits;
  int decimals;
};

/// `12` or `12.5`, of 16 characters or fewer, or if `Long` of 17 to 31 with 19 digits that matter.
template <bool Long>
EPLC_INLINE bool scan_decimal_of(const char* at, const char* end, char mark, Decimal& value) {
  const auto digits_before = [](const char* to) { return load<UnsignedBytes>(to - 16) - '0'; };
  const auto size = static_cast<int>(end - at);
  const std::uint32_t last32 =
      top_bits(digits_before(end) > 9) << 16 | (Long ? top_bits(digits_before(end - 16) > 9) : 0);
  const std::uint32_t others = last32 >> (32 - size);
  // Without a mark, it is as if one followed the digits.
  const int whole = __builtin_ctz(others | 1U << size);
  const int marks = static_cast<int>(others != 0);
  value.decimals = size - whole - marks;
  const int unmoved = value.decimals | ((marks - 1) & 32);
  const auto closed_up = [&](int back) {
    const auto keep = last_bytes<UnsignedBytes>(unmoved - back);
    return ((digits_before(end - back) & keep) | (digits_before(end - back - 1) & ~keep)) &
           last_bytes<UnsignedBytes>(size - marks - back);
  };
  const std::uint64_t high = Long ? join_digits(closed_up(16)) : 0;
  value.digits = (high * kPowersOfTen[16]) + join_digits(closed_up(0));
  const int strangers = marks & static_cast<int>(at[whole] != mark);
  return ((others & (others - 1)) | (others & 1) | strangers) == 0 && high < 1000;
}

EPLC_INLINE bool scan_decimal(const char* at, const char* end, char mark, Decimal& value) {
  const auto last = static_cast<std::size_t>(end - at - 1);
  return last < 16 ? scan_decimal_of<false>(at, end, mark, value)
                   : last < 31 && scan_decimal_of<true>(at, end, mark, value);
}

/// For each number of decimals, its power of ten as a fraction of 64 bits, rounded down, times a power of two.
struct TenthPowers {
  constexpr TenthPowers() {
    Uint128 divisor = 1;
    for (int decimals = 0; decimals < 31; ++decimals, divisor *= 10) {
      // Long division of 1, a bit at a time.
      for (Uint128 rest = 1; fractions[decimals] >> 63 == 0; ++shifts[decimals]) {
        fractions[decimals] = fractions[decimals] << 1 | static_cast<std::uint64_t>(rest >= divisor);
        rest = 2 * (rest >= divisor ? rest - divisor : rest);
      }
    }
  }
  std::uint64_t fractions[31] = {};
  /// The power is `fraction` over two to one less than this.
  int shifts[31] = {};
};
inline constexpr TenthPowers kTenthPowers;

/// The nearest double, by Eisel and Lemire's method with one product. False if that is too close to call.
EPLC_INLINE bool round_long_decimal(Decimal number, double& value) {
  if (number.digits == 0) return false;
  const int zeros = __builtin_clzll(number.digits);
  auto product =
      static_cast<std::uint64_t>(Uint128{number.digits << zeros} * kTenthPowers.fractions[number.decimals] >> 64);
  const int low = static_cast<int>(product >> 63) ^ 1;
  product <<= low;
  const std::uint64_t exponent = 1023 + 127 - zeros - low - kTenthPowers.shifts[number.decimals];
  value = core::bits_as<double>((exponent << 52) + (product >> 11) + (product >> 10 & 1));
  // The product is too small by less than 4.
  return (product & 0x7FF) - (0x400 - 4) > 4;
}

/// `-12.5`, to the nearest value.
template <class T>
EPLC_INLINE bool scan_floating(const char* at, const char* end, char mark, T& value) {
  static constexpr PowersOfTen<double, 16> kExactPowers;
  const auto negative = static_cast<std::uint64_t>(*at == '-');
  at += negative;
  Decimal number{};
  if (!scan_decimal(at, end, mark, number)) return false;
  double nearest = 0;
  if (end - at <= 16) {
    nearest = static_cast<double>(static_cast<std::int64_t>(number.digits)) / kExactPowers[number.decimals];
  } else if (!round_long_decimal(number, nearest)) {
    return false;
  }
  const auto bits = core::bits_as<std::uint64_t>(nearest);
  value = static_cast<T>(core::bits_as<double>(bits | negative << 63));
  // Rounding twice is only wrong if the double lies exactly between two floats.
  return std::is_same_v<T, double> || (bits & 0x1FFFFFFF) != 0x10000000;
}

template <class T>
EPLC_INLINE bool scan_number(const char* at, const char* end, char mark, T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    return scan_floating(at, end, mark, value);
  } else if constexpr (std::is_signed_v<T>) {
    return scan_integer(at, end, value);
  } else {
    return false;
  }
}

}  // namespace eplc::host
