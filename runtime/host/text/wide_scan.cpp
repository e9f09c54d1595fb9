#include "runtime/host/text/wide_scan.h"

#ifdef __x86_64__
#include <limits>
#include <type_traits>

#include "runtime/host/text/wide_lanes.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

/// For each of eight cells, a bit for each of its last 16 bytes.
using CellBits = std::uint16_t __attribute__((vector_size(16)));

/// The last 16 bytes of eight cells, as two vectors of four.
struct CellTails {
  __m512i halves[2];
  CellBits inside;

  EPLC_WIDE CellTails(const char* text, const std::int32_t* bounds, std::size_t stride) {
    const auto pair = [&](std::size_t i) { return load<std::int64_t>(bounds + (i * stride)); };
    const SignedLanes pairs{pair(0), pair(1), pair(2), pair(3), pair(4), pair(5), pair(6), pair(7)};
    const SignedLanes sizes = (pairs >> 32) - (SignedLanes(WordLanes(pairs) << 32) >> 32) - 1;
    is_too_long = _mm512_cmpgt_epi64_mask(__m512i(sizes), _mm512_set1_epi64(16)) != 0;
    const auto tail = [&](std::size_t i) { return load<__m128i>(text + bounds[(i * stride) + 1] - 16); };
    for (std::size_t half = 0; half < 2; ++half) {
      const __m512i two = _mm512_inserti32x4(_mm512_zextsi128_si512(tail(4 * half)), tail((4 * half) + 1), 1);
      halves[half] = _mm512_inserti32x4(_mm512_inserti32x4(two, tail((4 * half) + 2), 2), tail((4 * half) + 3), 3);
    }
    inside = CellBits(_mm_sllv_epi16(_mm_set1_epi16(-1), __m128i(16 - __builtin_convertvector(sizes, CellBits))));
  }

  EPLC_WIDE static CellBits join(__mmask64 low, __mmask64 high) {
    return CellBits(_mm_set_epi64x(static_cast<long long>(high), static_cast<long long>(low)));
  }

  EPLC_WIDE CellBits equal(__m512i bytes) const {
    return inside & join(_mm512_cmpeq_epi8_mask(halves[0], bytes), _mm512_cmpeq_epi8_mask(halves[1], bytes));
  }

  EPLC_WIDE __m512i values(int half) const { return _mm512_sub_epi8(halves[half], _mm512_set1_epi8('0')); }
  EPLC_WIDE __mmask64 is_digit(int half) const { return _mm512_cmplt_epu8_mask(values(half), _mm512_set1_epi8(10)); }

  /// The number that the bytes in `digits` make, once those in `moved` have moved up by one.
  EPLC_WIDE WordLanes number(CellBits digits, CellBits moved) const {
    __m512i fours[2];
    for (int half = 0; half < 2; ++half) {
      const __m512i kept = _mm512_maskz_mov_epi8(load<std::uint64_t>(&digits, 8 * half), values(half));
      const __m512i closed =
          _mm512_mask_mov_epi8(kept, load<std::uint64_t>(&moved, 8 * half), _mm512_bslli_epi128(kept, 1));
      const __m512i twos = _mm512_maddubs_epi16(closed, _mm512_set1_epi16((1 << 8) + 10));
      fours[half] = _mm512_madd_epi16(twos, _mm512_set1_epi32((1 << 16) + 100));
    }
    const auto eights =
        WordLanes(_mm512_madd_epi16(_mm512_packus_epi32(fours[0], fours[1]), _mm512_set1_epi32((1 << 16) + 10000)));
    const WordLanes numbers = ((eights & 0xFFFFFFFF) * kPowersOfTen[8]) + (eights >> 32);
    return __builtin_shufflevector(numbers, numbers, 0, 2, 4, 6, 1, 3, 5, 7);
  }

  bool is_too_long;
};

EPLC_WIDE __mmask8 cells_with(CellBits bits) { return _mm_test_epi16_mask(__m128i(bits), __m128i(bits)); }

/// Stores them at `to`, and returns those that must be refused.
template <class T>
EPLC_WIDE __mmask8 store_numbers(WordLanes digits, CellBits decimals, __mmask8 negative, char* to) {
  using Values __attribute__((vector_size(8 * sizeof(T)))) = T;
  if constexpr (std::is_integral_v<T>) {
    const auto numbers = SignedLanes(_mm512_mask_sub_epi64(__m512i(digits), negative, __m512i{}, __m512i(digits)));
    const auto values = __builtin_convertvector(numbers, Values);
    std::memcpy(to, &values, sizeof values);
    return _mm512_cmpgt_epi64_mask(__m512i(digits), _mm512_set1_epi64(std::numeric_limits<T>::max()));
  } else {
    const auto places = __builtin_convertvector(CellBits(_mm_popcnt_epi16(__m128i(decimals))), WordLanes);
    const auto nearest = __m512i(to_doubles(digits) / powers_of_ten(places));
    const auto numbers = DoubleLanes(_mm512_mask_or_epi64(nearest, negative, nearest, _mm512_set1_epi64(INT64_MIN)));
    const auto values = __builtin_convertvector(numbers, Values);
    std::memcpy(to, &values, sizeof values);
    if constexpr (std::is_same_v<T, double>) return 0;
    return _mm512_cmpeq_epi64_mask(__m512i(WordLanes(nearest) & 0x1FFFFFFF), _mm512_set1_epi64(0x10000000));
  }
}

template <class T>
EPLC_AVX512 std::size_t scan_groups(const CellColumn cells, std::size_t row, char mark, ColumnRoom to) {
  const std::uint16_t takes_mark = is_digit(mark) ? 0 : 0xFFFF;
  const __mmask8 takes_null = to.nulls != nullptr ? 0xFF : 0;
  for (; row + kWideCells <= cells.rows; row += kWideCells) {
    const CellTails tails(cells.text, cells.bounds + (row * cells.stride), cells.stride);
    const CellBits inside = tails.inside;
    const CellBits digits = inside & CellTails::join(tails.is_digit(0), tails.is_digit(1));
    const CellBits first = inside & -inside;
    const CellBits minus = first & tails.equal(_mm512_set1_epi8('-'));
    const CellBits point = std::is_integral_v<T> ? CellBits{} : tails.equal(_mm512_set1_epi8(mark)) & takes_mark;
    const auto has_point = CellBits(point != 0);
    const CellBits up_to_point = ((point << 1) - 1) & has_point;
    const __mmask8 is_number =
        cells_with((first + minus) & digits) & ~cells_with((inside ^ (digits | minus | point)) | (point & (point - 1)));
    const CellBits null_letters = tails.equal(_mm512_set1_epi32(load<std::int32_t>("null")));
    const __mmask8 is_null =
        takes_null & ~(cells_with(inside) & cells_with((inside ^ 0xF000) | (inside ^ null_letters)));
    const __mmask8 refused = store_numbers<T>(tails.number(digits, up_to_point), ~up_to_point & has_point,
                                              cells_with(minus), to.values + (row * sizeof(T)));
    if (tails.is_too_long || ((is_number & ~refused) | is_null) != 0xFF) break;
    if (takes_null != 0) to.set_nulls(row, is_null);
  }
  return row;
}

}  // namespace

std::size_t scan_wide(const CellColumn& cells, std::size_t row, char decimal_mark, core::FieldType type,
                      ColumnRoom to) {
  return with_type(type, [&](auto zero) {
    if constexpr (std::is_signed_v<decltype(zero)>) return scan_groups<decltype(zero)>(cells, row, decimal_mark, to);
    return row;
  });
}

}  // namespace eplc::host
#else

std::size_t eplc::host::scan_wide(const CellColumn& /*cells*/, std::size_t row, char /*decimal_mark*/,
                                  core::FieldType /*type*/, ColumnRoom /*to*/) {
  return row;
}

#endif
