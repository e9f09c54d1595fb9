#pragma once

#include <algorithm>

#include "runtime/host/bulk/bytes.h"

// The two directions of the codes of `core::codec`.
namespace eplc::host::bulk {

struct BitsOut {
  static constexpr bool kWrites = true;
  BitPacker packer;

  std::uint32_t bits(std::uint32_t value, unsigned count) {
    value &= (1U << count) - 1;
    packer.put(value, count);
    return value;
  }
  unsigned unary(unsigned value, unsigned limit) {
    bits(1U << value, std::min(value + 1, limit));
    return value;
  }
};

struct BitsIn {
  static constexpr bool kWrites = false;
  ByteView bytes;
  std::size_t position = 0;

  std::uint32_t bits(std::uint32_t /*value*/, unsigned count) {
    const std::uint64_t word = bits_at(bytes.data, position);
    position += count;
    expect(position <= std::size_t{8} * bytes.size);
    return word & ((1U << count) - 1);
  }
  unsigned unary(unsigned /*value*/, unsigned limit) {
    const unsigned zeros = __builtin_ctzll(bits_at(bytes.data, position) | 1U << limit);
    bits(0, std::min(zeros + 1, limit));
    return zeros;
  }
};

}  // namespace eplc::host::bulk
