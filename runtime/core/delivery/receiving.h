#pragma once

#include <cstdint>

#include "runtime/core/delivery/packet.h"

namespace eplc::core::delivery {

/// The receiving end's bookkeeping. Only `session` and `kept` have to outlive a restart.
struct Receiving {
  std::uint64_t session = 0;
  /// Every frame before this has been handed over.
  Offset kept = 0;

  /// Whether a `hello` begins another stream: the sender is new, or no longer has what comes next.
  bool is_opened_by(const Packet& hello) const {
    return hello.session != 0 && (hello.session != session || hello.offset > kept);
  }

  /// The reply to a `hello`, once what it opens has been opened. `held` bytes past `kept` have come without a gap.
  Packet reply(const Packet& hello, Offset held) const {
    if (hello.session == 0) return {Kind::offer, session + 1};
    const Offset asked = hello.offset + hello.sent;
    return {Kind::answer, session, kept, asked > kept ? asked - kept : 0, hello.round, held};
  }

  Packet ack() const { return {Kind::ack, session, kept}; }

  /// Where the payload of a `narrow` or `wide` packet begins, counted from `kept`; negative if that has come before.
  std::int64_t distance_of(const Packet& packet) const {
    const Offset distance = packet.offset - kept;
    if (packet.kind == Kind::wide) return static_cast<std::int64_t>(distance);
    constexpr Offset kBehind = kNarrowMask + 1 - kNarrowWindow;
    return static_cast<std::int64_t>((distance + kBehind) & kNarrowMask) - static_cast<std::int64_t>(kBehind);
  }

  /// The part of such a payload that goes on after `held` bytes; empty if it is all old, or would leave a gap.
  ByteView continuation(const Packet& packet, Offset held) const {
    const Offset known = held - static_cast<Offset>(distance_of(packet));
    return session != 0 && known < packet.payload.size ? drop_front(packet.payload, known) : ByteView{};
  }
};

}  // namespace eplc::core::delivery
