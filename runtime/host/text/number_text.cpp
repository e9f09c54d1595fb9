#include "runtime/host/text/number_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <type_traits>

namespace eplc::host {
namespace {

/// For a number whose last bit is worth 2^-n: the fewest decimals that tell it from its neighbours, and the distance
/// to those in units of 2^-60 of the last decimal. Both are exact.
struct Spacings {
  static constexpr int kCount = 67;
  constexpr Spacings() {
    for (int n = 0; n < kCount; ++n) {
      Uint128 power = 1;
      for (; power >> n == 0; power *= 10) ++decimals[n];
      distance[n] = static_cast<std::uint64_t>(n <= 60 ? power << (60 - n) : power >> (n - 60));
    }
  }
  int decimals[kCount] = {};
  std::uint64_t distance[kCount] = {};
};
constexpr Spacings kSpacings;

/// The digits of `mantissa` times 2^-n, to `kSpacings.decimals[n]` places. As in Giulietti's Schubfach, at most one
/// multiple of ten reads back as the number; it is the shortest, and without one the nearest digits are.
EPLC_INLINE std::uint64_t shortest_digits(std::uint64_t mantissa, int n) {
  const Uint128 scaled = Uint128{mantissa << 4} * kSpacings.distance[n];
  const auto digits = static_cast<std::uint64_t>(scaled >> 64);
  const auto fraction = static_cast<std::uint64_t>(scaled);
  const std::uint64_t last = digits % 10;
  const std::uint64_t above_ten = last << 60 | fraction >> 4;
  const std::uint64_t reach = kSpacings.distance[n] / 2;
  const auto up = static_cast<std::uint64_t>((std::uint64_t{10} << 60) - above_ten < reach);
  const auto to_ten = 0 - (static_cast<std::uint64_t>(above_ten < reach) | up);
  const std::uint64_t nearest = digits + static_cast<std::uint64_t>((fraction | (digits & 1)) > std::uint64_t{1} << 63);
  return ((digits - last + (10 * up)) & to_ten) | (nearest & ~to_ten);
}

/// `decimals` digits without the zeros at their end, but one digit at least.
template <class T>
EPLC_INLINE char* write_decimals(char* to, std::uint64_t fraction, int decimals) {
  char* end_of_one = to + 1;
  if constexpr (std::is_same_v<T, double>) {
    // Beyond 16 places come up to three zeros and a digit.
    const int extra = std::max(decimals - 16, 0);
    const std::uint64_t top = fraction / kPowersOfTen[16];
    store(to, 0, static_cast<std::uint32_t>(each_byte('0') + (top << 8 * extra >> 8)));
    fraction -= top * kPowersOfTen[16];
    end_of_one += extra - static_cast<int>(extra > 0);
    to += extra;
    decimals -= extra;
  }
  fraction *= kPowersOfTen[16 - decimals];
  const std::uint64_t front = spread_digits(fraction / kPowersOfTen[8]);
  const std::uint64_t back = spread_digits(fraction % kPowersOfTen[8]);
  store(to, 0, front | each_byte('0'));
  store(to, 8, back | each_byte('0'));
  const std::uint32_t non_zeros = top_bits(load<ByteLanes>(std::array<std::uint64_t, 2>{front, back}.data()) > 0);
  return std::max(end_of_one, to + (31 - __builtin_clz((non_zeros << 1) | 1)));
}

template <class T>
EPLC_COLD char* write_rare_floating(char* to, T magnitude) {
  if (magnitude == 0) return std::copy_n("0.0", 3, to);
  if (std::isinf(magnitude)) return std::copy_n("Infinity", 8, to);
  char* limit = to + kNumberRoom - 4;
  if (magnitude < 1 || magnitude >= (sizeof(T) == 4 ? 1e7 : 1e16)) {
    return std::to_chars(to, limit, magnitude, std::chars_format::scientific).ptr;
  }
  return std::copy_n(".0", 2, std::to_chars(to, limit, magnitude, std::chars_format::fixed).ptr);
}

template <class T>
EPLC_INLINE char* write_any_floating(char* to, T value) {
  using Limits = std::numeric_limits<T>;
  using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  if (EPLC_UNLIKELY(std::isnan(value))) return std::copy_n("NaN", 3, to);
  *to = '-';
  to += static_cast<int>(std::signbit(value));
  const T magnitude = std::fabs(value);
  if (EPLC_UNLIKELY(magnitude < static_cast<T>(1e-4) || magnitude >= static_cast<T>(sizeof(T) == 4 ? 1e7 : 0x1p53))) {
    return write_rare_floating(to, magnitude);
  }
  constexpr int kStoredBits = Limits::digits - 1;
  constexpr Word kLeadingOne = Word{1} << kStoredBits;
  const auto bits = core::bits_as<Word>(magnitude);
  const int n = Limits::max_exponent - 1 + kStoredBits - static_cast<int>(bits >> kStoredBits);
  const int decimals = kSpacings.decimals[n];
  const auto whole = static_cast<std::uint64_t>(static_cast<std::int64_t>(magnitude));
  const std::uint64_t digits = shortest_digits((bits & (kLeadingOne - 1)) | kLeadingOne, n);
  to = write_digits(to, whole);
  *to = '.';
  return write_decimals<T>(to + 1, digits - (whole * kPowersOfTen[std::min(decimals, 19)]), decimals);
}

}  // namespace

char* write_floating(char* to, double value) { return write_any_floating(to, value); }
char* write_floating(char* to, float value) { return write_any_floating(to, value); }

}  // namespace eplc::host
