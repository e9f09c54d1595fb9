#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/value.h"

// The envelope of everything that crosses a link; docs/frames.md has the layout.
namespace eplc::core::link {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "frames are read and written in little-endian words");

inline constexpr std::uint8_t kFormatVersion = 1;

/// A frame is a control byte, a checksum, and a slice of a block. A block is whole steps and a closing 1 bit.
inline constexpr std::uint32_t kHeaderBytes = 5;
inline constexpr std::uint32_t kSmallestFrame = kHeaderBytes + 1;
inline constexpr std::uint8_t kBlockGoesOn = 0x80;
inline constexpr std::uint8_t kFirstFrame = 0x40;
inline constexpr std::uint8_t kSequenceMask = 0x3F;

/// Bits move in unaligned 32-bit words, so a buffer has this many spare bytes, and one move takes at most 24 bits.
inline constexpr std::uint32_t kSlackBytes = 4;
inline constexpr unsigned kMostBits = 24;

/// What both ends of a link are compiled with.
struct Terms {
  std::uint64_t plan = 0;
  std::uint32_t link = 0;
  std::uint32_t channels = 0;
  /// Events carry their order within a millisecond, because a later node merges them with others.
  bool ordered = false;
};

/// The first bytes that a sender writes.
struct Greeting {
  static constexpr std::uint32_t kBytes = 13;
  std::uint8_t version = 0;
  /// The low half of the plan's id; the checksum covers all of it.
  std::uint32_t plan = 0;
  Time start = 0;
};

template <class T>
EPLC_INLINE T load(const std::uint8_t* bytes) {
  T value;
  __builtin_memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T>
EPLC_INLINE void store(std::uint8_t* bytes, T value) {
  __builtin_memcpy(bytes, &value, sizeof value);
}

/// Lets a program learn the start time from its first frame. False if `frame` does not hold a whole greeting.
inline bool peek_greeting(const std::uint8_t* frame, std::size_t size, Greeting& greeting) {
  if (size < kHeaderBytes + Greeting::kBytes || (frame[0] & kFirstFrame) == 0) return false;
  const std::uint8_t* bytes = frame + kHeaderBytes;
  greeting = {bytes[0], load<std::uint32_t>(bytes + 1), load<Time>(bytes + 5)};
  return true;
}

/// Continues a CRC-32C, four bits at a time: the table takes 64 bytes of flash.
inline std::uint32_t crc32c(std::uint32_t crc, const std::uint8_t* bytes, std::size_t size) {
  static constexpr std::uint32_t kTable[16] = {0x00000000, 0x105EC76F, 0x20BD8EDE, 0x30E349B1, 0x417B1DBC, 0x5125DAD3,
                                               0x61C69362, 0x7198540D, 0x82F63B78, 0x92A8FC17, 0xA24BB5A6, 0xB21572C9,
                                               0xC38D26C4, 0xD3D3E1AB, 0xE330A81A, 0xF36E6F75};
  crc = ~crc;
  for (std::size_t i = 0; i < size; ++i) {
    crc ^= bytes[i];
    crc = crc >> 4 ^ kTable[crc & 15];
    crc = crc >> 4 ^ kTable[crc & 15];
  }
  return ~crc;
}

/// Where a link stands. Each checksum continues the one before, and the first continues that of the plan's id, so a
/// frame is valid at one place on one link only.
class Chain {
 public:
  void start(const Terms& terms) {
    std::uint8_t seed[13] = {kFormatVersion};
    store(seed + 1, terms.plan);
    store(seed + 9, terms.link);
    checksum_ = crc32c(0, seed, sizeof seed);
    control_ = kFirstFrame;
  }

  /// The next frame's control byte, without `kBlockGoesOn`.
  std::uint8_t control() const { return control_; }

  std::uint32_t checksum_of(const std::uint8_t* frame, std::size_t size) const {
    return crc32c(crc32c(checksum_, frame, 1), frame + kHeaderBytes, size - kHeaderBytes);
  }

  void pass(std::uint32_t checksum) {
    checksum_ = checksum;
    control_ = (control_ + 1) & kSequenceMask;
  }

  template <class A>
  void archive(A& a) {
    a(checksum_, control_);
  }

 private:
  std::uint32_t checksum_ = 0;
  std::uint8_t control_ = 0;
};

}  // namespace eplc::core::link
