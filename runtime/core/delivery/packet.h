#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/value.h"

// What the two ends of an acknowledged link say to each other; docs/delivery.md has the layout.
//
// A sender's frames, each after its length, make one stream of bytes, and everything is counted in offsets into it. So
// a packet has whatever size the link allows at the moment, also when it is sent again.
namespace eplc::core::delivery {

inline constexpr std::uint8_t kProtocolVersion = 1;

using Offset = std::uint64_t;
using ByteView = View<std::uint8_t>;

inline constexpr std::size_t kLongestVarint = 10;
inline constexpr std::size_t kLongestHead = 2 + (5 * kLongestVarint);

/// A head of two bytes holds 15 bits of its offset, which suffice while no more than this is unacknowledged.
inline constexpr Offset kNarrowWindow = 8192;
inline constexpr Offset kNarrowMask = 0x7FFF;

enum class Kind : std::uint8_t {
  /// Bytes of the stream. The first byte of `narrow` is any below 0x80.
  narrow = 0,
  wide = 0x80,
  /// The sender names its session, and asks what has come. It may append its own name.
  hello,
  /// The receiver's reply to a `hello`.
  answer,
  /// The receiver's reply to a `hello` of session 0: a session that it has not seen.
  offer,
  ack,
  /// All is acknowledged, and the sender will not ask again.
  bye,
  /// The receiver's measurements, for the sender's choice of codec.
  advice,
  /// A bare frame that one program passes to another.
  relayed,
  unknown,
};

/// The sender's program of an earlier plan is still at work beside it.
inline constexpr std::uint64_t kOverlaps = std::uint64_t{1} << 32;

struct Packet {
  Kind kind = Kind::unknown;
  std::uint64_t session = 0;
  /// Of the payload; in a `hello`, the oldest byte that the sender has; from the receiver, the end of what it has kept.
  Offset offset = 0;
  /// In a `hello`, and echoed by its `answer`: the bytes sent past `offset`, and how often the sender had gone back.
  std::uint64_t sent = 0;
  std::uint64_t round = 0;
  /// In an `answer`: the bytes past `offset` that have come without a gap.
  std::uint64_t held = 0;
  ByteView payload{};
  /// In a `hello`: the low half of the link's id, or 0; and `kOverlaps`.
  std::uint64_t link = 0;
};

inline std::uint8_t* put_varint(std::uint8_t* at, std::uint64_t value) {
  for (; value > 0x7F; value >>= 7) *at++ = static_cast<std::uint8_t>(value | 0x80);
  *at = static_cast<std::uint8_t>(value);
  return at + 1;
}

inline ByteView drop_front(ByteView bytes, std::size_t count) {
  return {bytes.data + count, static_cast<std::uint32_t>(bytes.size - count)};
}

/// False, with `rest` as it was, if that holds no whole number.
inline bool take_varint(ByteView& rest, std::uint64_t& value) {
  value = 0;
  for (std::uint32_t i = 0; i < rest.size && i < kLongestVarint; ++i) {
    value |= std::uint64_t{rest[i] & 0x7FU} << (7 * i);
    if (rest[i] > 0x7F) continue;
    rest = drop_front(rest, i + 1);
    return true;
  }
  return false;
}

/// Splits the first frame off a piece of the stream that begins at one. False if it has not come whole.
inline bool take_frame(ByteView& stream, ByteView& frame) {
  ByteView rest = stream;
  std::uint64_t size = 0;
  if (!take_varint(rest, size) || size > rest.size) return false;
  frame = {rest.data, static_cast<std::uint32_t>(size)};
  stream = drop_front(rest, size);
  return true;
}

/// The whole frames with which a piece of the stream begins, up to the first that ends past `most` bytes.
inline ByteView whole_frames(ByteView stream, std::size_t most) {
  ByteView rest = stream;
  for (ByteView frame{}; stream.size - rest.size < most && take_frame(rest, frame);) {
  }
  return {stream.data, stream.size - rest.size};
}

/// Calls `use` with each number of a packet's head, in order.
template <class AnyPacket, class Use>
void each_number(AnyPacket& packet, Use&& use) {
  const Kind kind = packet.kind;
  if (kind == Kind::advice || kind == Kind::relayed) return;
  if (kind != Kind::wide) use(packet.session);
  use(packet.offset);
  if (kind != Kind::hello && kind != Kind::answer) return;
  use(packet.sent);
  use(packet.round);
  use(kind == Kind::answer ? packet.held : packet.link);
}

/// Writes all but the payload, in `kLongestHead` bytes at most, and returns their count.
inline std::size_t write_head(const Packet& packet, std::uint8_t* bytes) {
  std::uint8_t* at = bytes;
  if (packet.kind == Kind::narrow) {
    *at++ = static_cast<std::uint8_t>((packet.offset & kNarrowMask) >> 8);
    *at = static_cast<std::uint8_t>(packet.offset);
    return 2;
  }
  *at++ = static_cast<std::uint8_t>(packet.kind);
  if (packet.kind == Kind::hello) *at++ = kProtocolVersion;
  each_number(packet, [&](std::uint64_t number) { at = put_varint(at, number); });
  return static_cast<std::size_t>(at - bytes);
}

/// Whatever is cut short, or of another version, is `unknown`.
inline Packet read_packet(ByteView bytes) {
  Packet packet;
  if (bytes.size < 2 || bytes[0] >= static_cast<std::uint8_t>(Kind::unknown)) return packet;
  if (bytes[0] < 0x80) return {Kind::narrow, 0, Offset{bytes[0]} << 8 | bytes[1], 0, 0, 0, drop_front(bytes, 2)};
  packet.kind = static_cast<Kind>(bytes[0]);
  bool whole = packet.kind != Kind::hello || bytes[1] == kProtocolVersion;
  packet.payload = drop_front(bytes, packet.kind == Kind::hello ? 2 : 1);
  each_number(packet, [&](std::uint64_t& number) { whole = whole && take_varint(packet.payload, number); });
  return whole ? packet : Packet{};
}

}  // namespace eplc::core::delivery
