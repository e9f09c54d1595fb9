#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

#include "runtime/core/delivery/intake.h"
#include "runtime/core/delivery/outbox.h"
#include "runtime/core/link/frame.h"
#include "runtime/core/link/slip.h"
#include "targets/ports/port.h"

// Acknowledged links, joined to a fragment. Each node's port gives these a C interface under its own prefix.
namespace eplc::port {

using core::delivery::ByteView;

static_assert(EPLC_REPLY_SIZE >= core::delivery::kLongestHead);

inline ByteView view_of(const std::uint8_t* bytes, std::size_t size) {
  return {bytes, static_cast<std::uint32_t>(size)};
}

class SendingEnd {
 public:
  using Restart = void (*)(void* fragment);

  SendingEnd(void* fragment, Restart restart, std::uint32_t link, const eplc_spool& spool, std::uint32_t patience_ms)
      : fragment_(fragment), restart_(restart) {
    core::delivery::Patience patience;
    if (patience_ms > 0) patience.first = patience_ms;
    if (patience.longest < patience.first) patience.longest = patience.first;
    outbox.start(spool, patience, link);
  }

  eplc_uplink uplink() { return {put<false>, this, put<true>}; }

  /// A callback must not call the fragment, so this is where a dropped frame leads to a restart point.
  std::size_t take(core::Time now, std::uint8_t* packet, std::size_t capacity) {
    if (outbox.needs_restart_point()) restart_(fragment_);
    return capacity > 0 ? outbox.take(now, packet, capacity) : 0;
  }

  eplc_outbox_state state() const { return {outbox.depth(), outbox.room(), outbox.dropped()}; }

  void hear(core::Time now, ByteView packet) { outbox.hear(now, packet); }
  core::Time deadline() const { return outbox.deadline(); }

  core::delivery::Outbox outbox;

 protected:
  template <bool Urgent>
  static void put(void* self, const std::uint8_t* frame, std::size_t size) {
    static_cast<SendingEnd*>(self)->outbox.put(view_of(frame, size), Urgent, core::link::is_restart_point(frame, size));
  }

  void* fragment_;
  Restart restart_;
};

class ReceivingEnd {
 public:
  using Receive = eplc_status (*)(void* fragment, std::uint32_t sender, const std::uint8_t* frame, std::size_t size);

  ReceivingEnd(void* fragment, Receive receive, std::uint32_t sender, std::uint8_t* buffer, std::uint32_t size,
               eplc_position position)
      : fragment_(fragment), receive_(receive), sender_(sender) {
    intake.start(buffer, size, {position.session, position.kept});
  }

  /// The first complaint about a frame that the packet completes.
  eplc_status hear(ByteView packet) {
    eplc_status first = EPLC_OK;
    intake.hear(packet, [&](ByteView frame) {
      const eplc_status status = receive_(fragment_, sender_, frame.data, frame.size);
      if (first == EPLC_OK) first = status;
    });
    return first;
  }

  eplc_position position() const { return {intake.position().session, intake.position().kept}; }

  std::size_t reply(std::uint8_t* packet) { return intake.reply(packet); }

  core::delivery::Intake intake;

 protected:
  void* fragment_;
  Receive receive_;
  std::uint32_t sender_;
};

/// The object that lives in the `state` of a C struct.
template <class End, class Handle>
End& end_in(const Handle* handle) {
  static_assert(sizeof(End) <= sizeof handle->state);
  return *reinterpret_cast<End*>(const_cast<Handle*>(handle)->state);
}

/// It begins with an end too, which parts it from any noise on the line.
inline std::size_t wrap(ByteView packet, std::uint8_t* bytes) {
  namespace slip = core::link::slip;
  std::size_t size = 0;
  const auto put = [&](std::uint8_t byte) { bytes[size++] = byte; };
  const std::uint32_t checksum = core::link::crc32c(0, packet.data, packet.size);
  put(slip::kEnd);
  for (const std::uint8_t byte : packet) slip::encode(byte, put);
  for (int shift = 0; shift < 32; shift += 8) slip::encode(static_cast<std::uint8_t>(checksum >> shift), put);
  put(slip::kEnd);
  return size;
}

/// The size of the packet that `byte` completes; 0 if there is none yet, or it is damaged or too large.
inline std::size_t unwrap(eplc_unwrapper& stream, std::uint8_t byte) {
  core::link::slip::Decoder decoder;
  if (stream.escaped) decoder.decode(core::link::slip::kEscape, [](std::uint8_t) {});
  stream.escaped = byte == core::link::slip::kEscape;
  const bool ended = decoder.decode(byte, [&](std::uint8_t plain) {
    if (stream.size < stream.capacity) stream.packet[stream.size] = plain;
    if (stream.size <= stream.capacity) ++stream.size;
  });
  if (!ended) return 0;
  const std::uint32_t all = stream.size;
  stream.size = 0;
  if (all <= sizeof(std::uint32_t) || all > stream.capacity) return 0;
  const std::size_t size = all - sizeof(std::uint32_t);
  const bool intact =
      core::link::crc32c(0, stream.packet, size) == core::link::load<std::uint32_t>(stream.packet + size);
  return intact ? size : 0;
}

}  // namespace eplc::port
