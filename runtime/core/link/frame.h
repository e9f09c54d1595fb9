#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/codec/codes.h"
#include "runtime/core/link/terms.h"

// The envelope of everything that crosses a link; docs/frames.md has the layout.
namespace eplc::core::link {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "frames are read and written in little-endian words");

inline constexpr std::uint8_t kFormatVersion = 2;

/// A frame is a control byte, a slice of a block, and a check. A block is whole steps and a closing 1 bit.
inline constexpr std::uint32_t kLongestCheck = 4;
inline constexpr std::uint32_t kSmallestFrame = 2 + kLongestCheck;
inline constexpr std::uint8_t kBlockGoesOn = 0x80;
inline constexpr std::uint8_t kRestartPoint = 0x40;
inline constexpr std::uint8_t kContinuesBlock = 0x20;
inline constexpr std::uint8_t kSequenceMask = 0x1F;

/// Bits move in unaligned 32-bit words, so a buffer has this many spare bytes.
inline constexpr std::uint32_t kSlackBytes = 4;

/// A check of fewer than two bytes is only for a frame that is a whole block, and no restart point.
constexpr std::uint32_t check_bytes_of(std::uint8_t control, std::uint32_t usual) {
  return usual < 2 && control > kSequenceMask ? 2 : usual;
}

/// Counts modulo 32.
inline std::uint8_t sequence_of(const std::uint8_t* frame) { return frame[0] & kSequenceMask; }

/// Whether a receiver can begin with this frame, or go on with it after a gap.
inline bool is_restart_point(const std::uint8_t* frame, std::size_t size) {
  return size > 0 && (frame[0] & kRestartPoint) != 0;
}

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

/// The number in `size` bytes, at most 8.
inline std::uint64_t load_bytes(const std::uint8_t* bytes, std::uint32_t size) {
  std::uint64_t value = 0;
  while (size-- > 0) value = value << 8 | bytes[size];
  return value;
}

/// How a restart point begins.
struct Greeting {
  /// Counts restart points from 1, modulo 256.
  std::uint8_t span = 0;
  std::uint8_t version = 0;
  /// The link's checks have four bytes.
  bool long_checks = false;
  Time start = 0;
  /// The low half of the plan's id; the check covers all of it.
  std::uint32_t plan = 0;
};

template <class Io>
Greeting code_greeting(Io& io, Greeting greeting) {
  std::uint64_t start = codec::zigzag(static_cast<std::uint64_t>(greeting.start));
  greeting.span = io.bits(greeting.span, 8);
  const unsigned start_bytes = io.bits((codec::bit_length(start | 1) - 1) / 8, 3) + 1;
  greeting.long_checks = codec::code_flag(io, greeting.long_checks);
  greeting.version = io.bits(greeting.version, 4);
  greeting.start = static_cast<Time>(codec::unzigzag(codec::code_bits(io, start, 8 * start_bytes)));
  greeting.plan = codec::code_bits(io, greeting.plan, 32);
  return greeting;
}

/// Lets a program learn the start time from a restart point, which it does not check. False if `frame` is none, or is
/// too short; 11 bytes are enough up to the year 6000. `plan` is 0 unless all of it is in this frame.
inline bool peek_greeting(const std::uint8_t* frame, std::size_t size, Greeting& greeting) {
  if (size < kSmallestFrame || !is_restart_point(frame, size)) return false;
  const std::uint32_t start_bytes = (frame[2] & 7) + 1;
  greeting = {frame[1], static_cast<std::uint8_t>(frame[2] >> 4), (frame[2] & 8) != 0};
  const std::size_t needed = 3 + start_bytes + (greeting.long_checks ? kLongestCheck : 2);
  if (size < needed) return false;
  greeting.start = static_cast<Time>(codec::unzigzag(load_bytes(frame + 3, start_bytes)));
  if (size >= needed + sizeof greeting.plan) greeting.plan = load<std::uint32_t>(frame + 3 + start_bytes);
  return true;
}

/// Continues a CRC-32C, four bits at a time: the table takes 64 bytes of flash.
inline std::uint32_t crc32c(std::uint32_t crc, const std::uint8_t* bytes, std::size_t size) {
  static constexpr std::uint32_t kTable[16] = {0x00000000, 0x105EC76F, 0x20BD8EDE, 0x30E349B1, 0x417B1DBC, 0x5125DAD3,
                                               0x61C69362, 0x7198540D, 0x82F63B78, 0x92A8FC17, 0xA24BB5A6, 0xB21572C9,
                                               0xC38D26C4, 0xD3D3E1AB, 0xE330A81A, 0xF36E6F75};
  crc = ~crc;
  const auto shift = [&]() EPLC_INLINE_LAMBDA { crc = crc >> 4 ^ kTable[crc & 15]; };
  for (; size >= 4; size -= 4, bytes += 4) {
    crc ^= load<std::uint32_t>(bytes);
    _Pragma("GCC unroll 8") for (int nibble = 0; nibble < 8; ++nibble) shift();
  }
  for (; size > 0; --size) {
    crc ^= *bytes++;
    shift();
    shift();
  }
  return ~crc;
}

/// Where a link stands. Each checksum continues the one before, and that of a restart point continues that of the
/// plan's id, so a frame is valid at one place on one link only. A check is the low bytes of a checksum.
class Chain {
 public:
  void start(const Terms& terms) {
    std::uint8_t seed[13] = {kFormatVersion};
    store(seed + 1, terms.plan);
    store(seed + 9, terms.link);
    seed_ = crc32c(0, seed, sizeof seed);
    check_bytes_ = terms.check_bytes;
    plain_ = terms.codec == Codec::plain;
  }

  /// Of the next frame.
  std::uint8_t sequence() const { return sequence_; }
  std::uint32_t check_bytes(std::uint8_t control) const { return check_bytes_of(control, check_bytes_); }

  /// Whether a frame can be checked and read without the one before it.
  bool stands_alone(std::uint8_t control) const {
    return (control & kRestartPoint) != 0 || (plain_ && (control & kContinuesBlock) == 0);
  }

  /// `size` is without the check.
  std::uint32_t checksum_of(const std::uint8_t* frame, std::size_t size) const {
    return crc32c(stands_alone(frame[0]) ? seed_ : checksum_, frame, size);
  }

  void pass(std::uint8_t control, std::uint32_t checksum) {
    checksum_ = checksum;
    sequence_ = (control + 1) & kSequenceMask;
  }

  template <class A>
  void archive(A& a) {
    a(checksum_, sequence_);
  }

 private:
  std::uint32_t seed_ = 0;
  std::uint32_t checksum_ = 0;
  std::uint8_t sequence_ = 0;
  std::uint8_t check_bytes_ = 0;
  bool plain_ = false;
};

}  // namespace eplc::core::link
