#include "runtime/host/text/wide_print.h"

#ifdef __x86_64__
#include <limits>
#include <type_traits>

#include "runtime/host/text/wide_lanes.h"

namespace eplc::host {
namespace {

EPLC_WIDE WordLanes times32(WordLanes a, WordLanes b) { return (a & 0xFFFFFFFF) * (b & 0xFFFFFFFF); }
EPLC_WIDE WordLanes all(std::uint64_t value) { return WordLanes{} + value; }
EPLC_WIDE WordLanes lesser(WordLanes a, WordLanes b) { return a < b ? a : b; }
EPLC_WIDE bool is_zero(WordLanes lanes) { return _mm512_test_epi64_mask(__m512i(lanes), __m512i(lanes)) == 0; }

/// Takes the last eight digits off numbers below 10^18, and gives them as `spread_digits` does.
EPLC_WIDE WordLanes take_eight_digits(WordLanes& numbers) {
  using Shorts = std::uint16_t __attribute__((vector_size(64)));
  // The factor is a little small, so the quotient is right or one too small.
  const WordLanes about = truncated(to_doubles(numbers) * 0.999999999999e-8);
  const WordLanes rest = numbers - (about * kPowersOfTen[8]);
  const WordLanes value = rest >= kPowersOfTen[8] ? rest - kPowersOfTen[8] : rest;
  numbers = rest >= kPowersOfTen[8] ? about + 1 : about;
  const WordLanes high = times32(value, all(109951163)) >> 40;
  const auto fours = Shorts(high | (value - times32(high, all(10000))) << 32);
  const Shorts hundreds = Shorts(_mm512_mulhi_epu16(__m512i(fours), _mm512_set1_epi16(5243))) >> 3;
  const auto twos = Shorts(WordLanes(hundreds) | WordLanes(fours - (hundreds * 100)) << 16);
  const auto tens = Shorts(_mm512_mulhi_epu16(__m512i(twos), _mm512_set1_epi16(6554)));
  return WordLanes(tens | (twos - (tens * 10)) << 8);
}

/// Numbers as 24 digits each, in three words.
struct DigitRows {
  WordLanes words[3] = {};

  EPLC_WIDE explicit DigitRows(WordLanes numbers) {
    words[2] = take_eight_digits(numbers);
    if (is_zero(numbers)) return;
    words[1] = take_eight_digits(numbers);
    const WordLanes tens = times32(numbers, all(103)) >> 10;
    words[0] = tens << 48 | (numbers - times32(tens, all(10))) << 56;
  }

  EPLC_WIDE WordLanes zeros_before(int i) const {
    return WordLanes(_mm512_popcnt_epi64(__m512i((words[i] - 1) & ~words[i]))) / 8;
  }
  EPLC_WIDE WordLanes zeros_after(int i) const {
    return WordLanes(_mm512_maskz_lzcnt_epi64(0xFF, __m512i(words[i]))) / 8;
  }

  /// Where the digits that are not zeros begin and end.
  EPLC_WIDE WordLanes begin() const {
    return words[0] != 0 ? zeros_before(0) : words[1] != 0 ? 8 + zeros_before(1) : 16 + zeros_before(2);
  }
  EPLC_WIDE WordLanes end() const {
    return words[2] != 0 ? 24 - zeros_after(2) : words[1] != 0 ? 16 - zeros_after(1) : 8 - zeros_after(0);
  }

  /// Makes the zero at `place` print as `symbol`. A place past the end is none.
  EPLC_WIDE void put(WordLanes place, char symbol) {
    for (std::uint64_t i = 0; i < 3; ++i) {
      words[i] ^= WordLanes(_mm512_maskz_sllv_epi64(0xFF, __m512i(all(symbol ^ '0')), __m512i(8 * (place - (8 * i)))));
    }
  }

  /// `negative` is 1 or 0; `valid` is all ones or 0.
  EPLC_WIDE void store(WordLanes negative, WordLanes from, WordLanes end, WordLanes valid, NumberSlot* to) {
    from -= negative;
    put(negative != 0 ? from : all(24), '-');
    for (WordLanes& word : words) word ^= each_byte('0');
    const WordLanes bounds = (from | (end - from) << 8) & valid;
    const WordLanes fronts[] = {__builtin_shufflevector(words[0], words[1], 0, 8, 1, 9, 2, 10, 3, 11),
                                __builtin_shufflevector(words[0], words[1], 4, 12, 5, 13, 6, 14, 7, 15)};
    const WordLanes backs[] = {__builtin_shufflevector(words[2], bounds, 0, 8, 1, 9, 2, 10, 3, 11),
                               __builtin_shufflevector(words[2], bounds, 4, 12, 5, 13, 6, 14, 7, 15)};
    for (int half = 0; half < 2; ++half, to += 4) {
      _mm512_storeu_si512(to, __m512i(__builtin_shufflevector(fronts[half], backs[half], 0, 1, 8, 9, 2, 3, 10, 11)));
      _mm512_storeu_si512(to + 2,
                          __m512i(__builtin_shufflevector(fronts[half], backs[half], 4, 5, 12, 13, 6, 7, 14, 15)));
    }
  }
};

EPLC_WIDE void print_integers(SignedLanes values, NumberSlot* to) {
  const WordLanes magnitudes = values < 0 ? -WordLanes(values) : WordLanes(values);
  const auto valid = WordLanes(magnitudes < kPowersOfTen[18]);
  DigitRows digits(magnitudes & valid);
  digits.store(WordLanes(values) >> 63, lesser(digits.begin(), all(23)), all(24), valid, to);
}

/// As in number_text.cpp.
EPLC_WIDE WordLanes shortest_digits(WordLanes mantissa, WordLanes distance) {
  const WordLanes factor = mantissa << 4;
  const WordLanes middle = times32(factor >> 32, distance) + (times32(factor, distance) >> 32);
  const WordLanes carried = times32(factor, distance >> 32) + (middle & 0xFFFFFFFF);
  const WordLanes digits = times32(factor >> 32, distance >> 32) + (middle >> 32) + (carried >> 32);
  const WordLanes fraction = factor * distance;
  // 2^32 ends in 6.
  const WordLanes folded = times32(digits >> 32, all(6)) + (digits & 0xFFFFFFFF);
  const WordLanes last = folded - times32(truncated(to_doubles(folded) * 0.1), all(10));
  const WordLanes above_ten = last << 60 | fraction >> 4;
  const WordLanes nearest = (fraction | (digits & 1)) > std::uint64_t{1} << 63 ? digits + 1 : digits;
  const WordLanes up_or_nearest = (std::uint64_t{10} << 60) - above_ten < distance / 2 ? digits - last + 10 : nearest;
  return above_ten < distance / 2 ? digits - last : up_or_nearest;
}

/// Digits with a zero in the place of the point.
struct Decimals {
  WordLanes digits;
  WordLanes point;
  WordLanes negative;
  WordLanes valid;
};

/// A float comes as the double of its value.
template <class T>
EPLC_WIDE void find_decimals(DoubleLanes values, Decimals& found) {
  constexpr int kStoredBits = std::numeric_limits<T>::digits - 1;
  const auto magnitudes = DoubleLanes(WordLanes(values) & INT64_MAX);
  const WordLanes ordinary = WordLanes(magnitudes >= static_cast<double>(static_cast<T>(1e-4))) &
                             WordLanes(magnitudes < static_cast<double>(std::uint64_t{1} << kStoredBits));
  // What is not ordinary is printed as 0.0.
  const WordLanes bits = ordinary != 0 ? WordLanes(magnitudes) : WordLanes(DoubleLanes{} + 1);
  const WordLanes n = (1023 + kStoredBits) - (bits >> 52);
  const WordLanes decimals = (times32(n, all(78913)) >> 18) + 1;
  const DoubleLanes scale = decimals >= 16 ? powers_of_ten(decimals) * 1e16 : powers_of_ten(decimals);
  const WordLanes distance = truncated(scale * DoubleLanes((1023 + 60 - n) << 52));
  const WordLanes mantissa = (bits << 11 | std::uint64_t{1} << 63) >> (63 - kStoredBits);
  // Nine times the whole part moves it up by a place, and leaves a zero for the point.
  const WordLanes gap = 9 * truncated(DoubleLanes(bits)) * truncated(scale < 1e18 ? scale : DoubleLanes{});
  found = {(shortest_digits(mantissa, distance) + gap) & ordinary, 23 - decimals, WordLanes(values) >> 63,
           ordinary | WordLanes(magnitudes == 0)};
}

EPLC_WIDE void print_decimals(const Decimals& numbers, NumberSlot* to) {
  DigitRows digits(numbers.digits);
  const WordLanes begin = lesser(digits.begin(), numbers.point - 1);
  const WordLanes end = digits.end() > numbers.point + 2 ? digits.end() : numbers.point + 2;
  digits.put(numbers.point, '.');
  digits.store(numbers.negative, begin, end, numbers.valid, to);
}

/// Floating numbers take two passes: a processor overlaps the turns of two short loops better than those of a long one.
template <class T>
EPLC_AVX512 void print_groups(const char* const* rows, std::size_t count, std::uint32_t offset, NumberSlot* to) {
  Decimals decimals[kMostPrintedWide / 8];
  for (std::size_t row = 0; row < count; row += 8) {
    const auto at = [&](std::size_t i) { return load<T>(rows[row + i], offset); };
    if constexpr (std::is_integral_v<T>) {
      print_integers(SignedLanes{at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)}, to + row);
    } else {
      find_decimals<T>(DoubleLanes{at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)}, decimals[row / 8]);
    }
  }
  for (std::size_t row = 0; std::is_floating_point_v<T> && row < count; row += 8)
    print_decimals(decimals[row / 8], to + row);
}

}  // namespace

void print_wide(const char* const* rows, std::size_t count, std::uint32_t offset, core::FieldType type,
                NumberSlot* to) {
  with_type(type, [&](auto zero) {
    if constexpr (std::is_signed_v<decltype(zero)>) return print_groups<decltype(zero)>(rows, count, offset, to);
    for (std::size_t row = 0; row < count; ++row) to[row].size = 0;
  });
}

}  // namespace eplc::host
#else

void eplc::host::print_wide(const char* const* /*rows*/, std::size_t count, std::uint32_t /*offset*/,
                            core::FieldType /*type*/, NumberSlot* to) {
  for (std::size_t row = 0; row < count; ++row) to[row].size = 0;
}

#endif
