#include "runtime/host/link/framing.h"

#include <cstring>

#include "runtime/core/link/slip.h"
#include "runtime/host/checksum.h"
#include "runtime/host/event.h"

namespace eplc::host {
namespace {

namespace slip = core::link::slip;

/// Finds SLIP's two special bytes, each with `memchr`.
class Specials {
 public:
  explicit Specials(ByteView bytes)
      : last_(bytes.end()), end_(find(bytes.data, slip::kEnd)), escape_(find(bytes.data, slip::kEscape)) {}

  /// The first from `at` on, or the end of the bytes.
  const std::uint8_t* next(const std::uint8_t* at) {
    if (end_ < at) end_ = find(at, slip::kEnd);
    if (escape_ < at) escape_ = find(at, slip::kEscape);
    return std::min(end_, escape_);
  }

 private:
  const std::uint8_t* find(const std::uint8_t* at, std::uint8_t byte) const {
    const void* found = at == last_ ? nullptr : std::memchr(at, byte, static_cast<std::size_t>(last_ - at));
    return found != nullptr ? static_cast<const std::uint8_t*>(found) : last_;
  }

  const std::uint8_t* last_;
  const std::uint8_t* end_;
  const std::uint8_t* escape_;
};

void put_escaped(Bytes& stream, ByteView bytes) {
  Specials specials(bytes);
  for (const std::uint8_t* at = bytes.begin();; ++at) {
    const std::uint8_t* special = specials.next(at);
    stream.insert(stream.end(), at, special);
    at = special;
    if (at == bytes.end()) return;
    slip::encode(*at, [&](std::uint8_t byte) { stream.push_back(byte); });
  }
}

struct Head {
  explicit Head(const Packet& packet) : view{bytes, static_cast<std::uint32_t>(write_head(packet, bytes))} {}
  std::uint8_t bytes[core::delivery::kLongestHead];
  ByteView view;
};

}  // namespace

void put_bare_frame(Bytes& stream, ByteView frame) {
  put_escaped(stream, frame);
  stream.push_back(slip::kEnd);
}

void put_packet(Bytes& stream, const Packet& packet) {
  const Head head(packet);
  const std::uint32_t checksum =
      crc32c(crc32c(0, head.view.data, head.view.size), packet.payload.data, packet.payload.size);
  put_escaped(stream, head.view);
  put_escaped(stream, packet.payload);
  put_bare_frame(stream, {reinterpret_cast<const std::uint8_t*>(&checksum), sizeof checksum});
}

Bytes packet_bytes(const Packet& packet) {
  Bytes bytes;
  append(bytes, Head(packet).view);
  append(bytes, packet.payload);
  return bytes;
}

bool Deframer::hear(ByteView bytes, Listener& listener) {
  Specials specials(bytes);
  for (const std::uint8_t* at = bytes.begin(); at != bytes.end(); ++at) {
    if (!slip_.is_escaped()) {
      const std::uint8_t* special = specials.next(at);
      partial_.insert(partial_.end(), at, special);
      at = special;
      if (at == bytes.end()) break;
    }
    if (slip_.decode(*at, [&](std::uint8_t byte) { partial_.push_back(byte); }) && !partial_.empty()) finish(listener);
  }
  return partial_.size() <= kLargestFrame;
}

void Deframer::finish(Listener& listener) {
  const std::size_t size = partial_.size() - sizeof(std::uint32_t);
  if (partial_.size() > sizeof(std::uint32_t) &&
      crc32c(0, partial_.data(), size) == load<std::uint32_t>(partial_.data(), size)) {
    has_packets_ = true;
    listener.hear_packet(core::delivery::read_packet({partial_.data(), static_cast<std::uint32_t>(size)}));
  } else if (!has_packets_) {
    listener.hear_bare_frame(bytes_of(partial_));
  }
  partial_.clear();
}

}  // namespace eplc::host
