#pragma once

#include <immintrin.h>

#include <cstdint>

#include "runtime/host/text/bytes.h"
#include "runtime/host/text/simd.h"

#define EPLC_WIDE EPLC_AVX512 EPLC_INLINE

// Eight numbers in an AVX-512 register.
namespace eplc::host {

using WordLanes = std::uint64_t __attribute__((vector_size(64)));
using SignedLanes = std::int64_t __attribute__((vector_size(64)));
using DoubleLanes = double __attribute__((vector_size(64)));

EPLC_WIDE DoubleLanes to_doubles(WordLanes numbers) { return __builtin_convertvector(numbers, DoubleLanes); }
EPLC_WIDE WordLanes truncated(DoubleLanes numbers) { return __builtin_convertvector(numbers, WordLanes); }

/// Of the exponents' last four bits.
EPLC_WIDE DoubleLanes powers_of_ten(WordLanes exponents) {
  static constexpr PowersOfTen<double, 16> kPowers;
  return _mm512_permutex2var_pd(_mm512_loadu_pd(kPowers.values), __m512i(exponents),
                                _mm512_loadu_pd(kPowers.values + 8));
}

}  // namespace eplc::host
