#pragma once

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "runtime/host/text/bytes.h"
#include "runtime/host/text/marks.h"

// Text as a bit for each byte, as in Langdale and Lemire's simdjson. Each instruction set gives the same four
// functions.
namespace eplc::host {

/// A bit for each of 64 bytes.
using Bits = std::uint64_t;

struct PortableBits {
  template <class... Chars>
  static Bits any_of(const char* at, Chars... wanted) {
    return gather(at, [=](ByteLanes bytes) { return (... | (bytes == static_cast<signed char>(wanted))); });
  }

  static Bits within(const char* at, std::uint8_t least, std::uint8_t most) {
    return gather(
        at, [=](ByteLanes bytes) { return UnsignedBytes(bytes) - least <= static_cast<std::uint8_t>(most - least); });
  }

  static Bits running_parity(Bits bits) {
#pragma GCC unroll 6
    for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
    return bits;
  }

  /// Writes `base` plus the position of each bit, and up to 15 more numbers.
  EPLC_INLINE static void list(Bits bits, std::int32_t base, std::int32_t* to) {
    do {
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i, bits &= bits - 1) *to++ = base + __builtin_ctzll(bits | Bits{1} << 63);
    } while (bits != 0);
  }

  template <class Flag>
  EPLC_INLINE static Bits gather(const char* at, Flag flag) {
    Bits bits = 0;
#pragma GCC unroll 4
    for (int i = 0; i < 64; i += 16) bits |= Bits{top_bits(flag(load<ByteLanes>(at, i)))} << i;
    return bits;
  }
};

#ifdef __x86_64__
struct Avx2Bits : PortableBits {
  template <class... Chars>
  EPLC_AVX2 static Bits any_of(const char* at, Chars... wanted) {
    return join((... | _mm256_cmpeq_epi8(half(at), _mm256_set1_epi8(wanted))),
                (... | _mm256_cmpeq_epi8(half(at + 32), _mm256_set1_epi8(wanted))));
  }

  EPLC_AVX2 static Bits within(const char* at, std::uint8_t least, std::uint8_t most) {
    using Half = std::uint8_t __attribute__((vector_size(32)));
    const auto span = static_cast<std::uint8_t>(most - least);
    return join(__m256i(Half(half(at)) - least <= span), __m256i(Half(half(at + 32)) - least <= span));
  }

  EPLC_AVX2 static Bits running_parity(Bits bits) {
    return _mm_cvtsi128_si64(
        _mm_clmulepi64_si128(_mm_cvtsi64_si128(static_cast<long long>(bits)), _mm_set1_epi8(-1), 0));
  }

  EPLC_AVX2 static __m256i half(const char* at) { return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(at)); }

  EPLC_AVX2 static Bits join(__m256i low, __m256i high) {
    return static_cast<std::uint32_t>(_mm256_movemask_epi8(low)) | static_cast<Bits>(_mm256_movemask_epi8(high)) << 32;
  }
};

struct Avx512Bits : Avx2Bits {
  template <class... Chars>
  EPLC_AVX512 static Bits any_of(const char* at, Chars... wanted) {
    return (... | _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(at), _mm512_set1_epi8(wanted)));
  }

  EPLC_AVX512 static Bits within(const char* at, std::uint8_t least, std::uint8_t most) {
    const __m512i offsets = _mm512_sub_epi8(_mm512_loadu_si512(at), _mm512_set1_epi8(static_cast<char>(least)));
    return _mm512_cmple_epu8_mask(offsets, _mm512_set1_epi8(static_cast<char>(most - least)));
  }

  EPLC_AVX512 static void list(Bits bits, std::int32_t base, std::int32_t* to) {
    const __m512i positions =
        _mm512_set_epi64(0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928, 0x2726252423222120,
                         0x1F1E1D1C1B1A1918, 0x1716151413121110, 0x0F0E0D0C0B0A0908, 0x0706050403020100);
    __m512i packed = _mm512_maskz_compress_epi8(bits, positions);
    for (const std::int32_t* end = to + __builtin_popcountll(bits);;) {
      const __m512i first = _mm512_maskz_cvtepu8_epi32(0xFFFF, _mm512_maskz_extracti32x4_epi32(0xF, packed, 0));
      _mm512_storeu_si512(to, _mm512_add_epi32(first, _mm512_set1_epi32(base)));
      to += 16;
      if (to >= end) return;
      packed = _mm512_maskz_alignr_epi32(0xFFFF, packed, packed, 4);
    }
  }
};

template <class Job>
EPLC_AVX2 __attribute__((flatten)) auto with_avx2(Job job) {
  return job(Avx2Bits{});
}

template <class Job>
EPLC_AVX512 __attribute__((flatten)) auto with_avx512(Job job) {
  return job(Avx512Bits{});
}
#endif

/// Calls `job` with the type whose functions use `simd`, in code that is compiled for it.
template <class Job>
auto with_simd([[maybe_unused]] Simd simd, Job job) {
#ifdef __x86_64__
  if (simd == Simd::avx512) return with_avx512(job);
  if (simd == Simd::avx2) return with_avx2(job);
#endif
  return job(PortableBits{});
}

/// The first `count` bits, or all.
EPLC_INLINE Bits first_bits(std::size_t count) { return count < 64 ? (Bits{1} << count) - 1 : ~Bits{0}; }

/// Moves bits to the next byte, across blocks.
struct Follower {
  Bits carry = 0;
  EPLC_INLINE Bits after(Bits bits) {
    const Bits moved = bits << 1 | carry;
    carry = bits >> 63;
    return moved;
  }
};

/// Finds the bytes from each opening quote up to its closing one, across blocks.
struct QuoteParity {
  Bits open = 0;
  template <class Set>
  EPLC_INLINE Bits inside(Bits quotes) {
    quotes = Set::running_parity(quotes) ^ open;
    open = 0 - (quotes >> 63);
    return quotes;
  }
};

struct BlockBits {
  Bits marks = 0;
  Bits line_breaks = 0;
  Bits escapes = 0;
  /// Where the text stops being plain.
  Bits strange = 0;
};

template <class Set, class Blocks>
EPLC_INLINE Marks::Found find_marks(const char* text, std::size_t size, Blocks&& blocks, std::int32_t* to) {
  Marks::Found found;
  Bits escapes = 0;
  Bits not_ascii = 0;
  for (std::size_t at = 0; at < size && !found.stopped; at += 64) {
    BlockBits block = blocks(text + at);
    escapes |= block.escapes;
    not_ascii |= Set::within(text + at, 0x80, 0xFF);
    if (EPLC_UNLIKELY(block.strange != 0 || size - at < 64)) {
      const Bits strange = block.strange & first_bits(size - at);
      found.stopped = strange != 0;
      block.marks &= first_bits(size - at) & ~strange & (strange - 1);
    }
    Set::list(block.marks, static_cast<std::int32_t>(at), to + found.count);
    found.count += __builtin_popcountll(block.marks);
    found.line_breaks += __builtin_popcountll(block.marks & block.line_breaks);
  }
  found.has_escapes = escapes != 0;
  found.is_ascii = not_ascii == 0;
  return found;
}

}  // namespace eplc::host
