#pragma once

#include <cstdint>

// SLIP (RFC 1055) marks where frames end on a stream of bytes: a serial line or a TCP connection.
namespace eplc::core::link::slip {

inline constexpr std::uint8_t kEnd = 0xC0;
inline constexpr std::uint8_t kEscape = 0xDB;
inline constexpr std::uint8_t kEscapedEnd = 0xDC;
inline constexpr std::uint8_t kEscapedEscape = 0xDD;

/// Gives `put` the one or two bytes that stand for a byte of a frame. `kEnd` follows the frame's last.
template <class Put>
void encode(std::uint8_t byte, Put&& put) {
  if (byte != kEnd && byte != kEscape) return put(byte);
  put(kEscape);
  put(byte == kEnd ? kEscapedEnd : kEscapedEscape);
}

class Decoder {
 public:
  /// Gives `put` the frame's byte that `byte` completes, if any. True at the end of a frame, which may be empty.
  template <class Put>
  bool decode(std::uint8_t byte, Put&& put) {
    const bool escaped = escaped_;
    escaped_ = byte == kEscape;
    if (byte == kEnd || byte == kEscape) return byte == kEnd;
    if (escaped && byte == kEscapedEnd) byte = kEnd;
    if (escaped && byte == kEscapedEscape) byte = kEscape;
    put(byte);
    return false;
  }

  bool is_escaped() const { return escaped_; }

 private:
  bool escaped_ = false;
};

}  // namespace eplc::core::link::slip
