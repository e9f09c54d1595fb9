#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/host/event.h"

// Text as words of 8 bytes and vectors of 16, which every processor that we run on has.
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

/// The first byte from `at` on that `mark` marks.
template <class Mark>
EPLC_INLINE const char* scan_until(const char* at, Mark mark) {
  for (;; at += 8) {
    if (const std::uint64_t marks = mark(load<std::uint64_t>(at))) return at + (__builtin_ctzll(marks) / 8);
  }
}

using ByteLanes = signed char __attribute__((vector_size(16)));
using UnsignedBytes = unsigned char __attribute__((vector_size(16)));

/// Bit i is the top bit of byte i, as of a comparison's result.
template <class Flags>
EPLC_INLINE std::uint32_t top_bits(Flags flags) {
#ifdef __SSE2__
  using Chars = char __attribute__((vector_size(16)));
  return static_cast<std::uint32_t>(__builtin_ia32_pmovmskb128(core::bits_as<Chars>(flags)));
#else
  const auto gather = [](std::uint64_t word) { return (word & each_byte(0x80)) * 0x0002040810204081 >> 56; };
  return gather(load<std::uint64_t>(&flags)) | gather(load<std::uint64_t>(&flags, 8)) << 8;
#endif
}

/// 32 bytes of zeros, 32 of ones, and 32 of zeros.
alignas(64) inline constexpr std::int64_t kByteMasks[12] = {0, 0, 0, 0, -1, -1, -1, -1, 0, 0, 0, 0};

/// A `T` whose last `count` bytes are ones. `count` may lie outside the `T`, from -16 to 32.
template <class T>
EPLC_INLINE T last_bytes(std::ptrdiff_t count) {
  return load<T>(kByteMasks, 32 - sizeof(T) + count);
}

/// A `T` whose first `count` bytes, up to 32, are ones.
template <class T>
EPLC_INLINE T first_bytes(std::ptrdiff_t count) {
  return load<T>(kByteMasks, 64 - count);
}

/// Whether `flag` marks a byte from `at` to `end`. It may read 15 bytes more.
template <class Flag>
EPLC_INLINE bool has_byte(const char* at, const char* end, Flag flag) {
  ByteLanes any{};
  for (; end - at > 16; at += 16) any |= flag(load<ByteLanes>(at));
  return top_bits(any | (flag(load<ByteLanes>(at)) & first_bytes<ByteLanes>(end - at))) != 0;
}

__extension__ using Uint128 = unsigned __int128;

template <class T, std::size_t Size>
struct PowersOfTen {
  constexpr PowersOfTen() {
    for (std::size_t i = 0; i < Size; ++i) values[i] = i == 0 ? 1 : values[i - 1] * 10;
  }
  constexpr T operator[](std::size_t exponent) const { return values[exponent]; }
  T values[Size] = {};
};

inline constexpr PowersOfTen<std::uint64_t, 20> kPowersOfTen;

}  // namespace eplc::host
