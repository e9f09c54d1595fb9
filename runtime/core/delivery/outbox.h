#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/delivery/gate.h"
#include "runtime/core/delivery/sending.h"
#include "runtime/core/delivery/spool.h"

namespace eplc::core::delivery {

/// The sending end of an acknowledged link, for firmware: frames go in, packets come out, and acknowledgements free the
/// spool. Its times are those of any clock that does not jump.
class Outbox {
 public:
  /// `link` is the low half of the link's id, by which a receiver of another plan knows not to acknowledge.
  void start(const eplc_spool& spool, Patience patience, std::uint32_t link = 0) {
    link_ = link;
    spool_ = spool;
    sending_.start(spool.marks.session, spool.marks.kept, kNarrowWindow, patience);
    gate_ = {};
  }

  /// False if the `Gate` dropped it.
  bool put(ByteView frame, bool urgent, bool is_restart_point) {
    std::uint8_t length[kLongestVarint];
    const auto length_size = static_cast<std::uint32_t>(put_varint(length, frame.size) - length);
    if (!gate_.pass({depth() + length_size + frame.size, capacity(), spool_.reserve}, urgent, is_restart_point))
      return false;
    append({length, length_size});
    append(frame);
    tell_marks();
    return true;
  }

  /// The last frame was dropped, so the fragment should make its next one a restart point.
  bool needs_restart_point() const { return gate_.broken; }
  std::uint32_t dropped() const { return gate_.dropped; }
  /// Bytes that have not been acknowledged, and bytes that any frame may still take.
  std::uint32_t depth() const { return static_cast<std::uint32_t>(spool_.marks.end - spool_.marks.kept); }
  std::uint32_t room() const {
    return depth() + spool_.reserve < capacity() ? capacity() - depth() - spool_.reserve : 0;
  }

  /// Writes the next packet and returns its size; 0 if none is due, or `capacity` is too small for it.
  std::size_t take(Time now, std::uint8_t* packet, std::size_t capacity) {
    const Offset sendable = sending_.sendable(spool_.marks.end);
    if (sendable == 0) return now >= deadline() ? write_hello(now, packet, capacity) : 0;
    if (capacity <= 2) return 0;
    const Packet head = sending_.head();
    const std::size_t size = sendable < capacity - 2 ? static_cast<std::size_t>(sendable) : capacity - 2;
    read(head.offset, packet + write_head(head, packet), size);
    sending_.sent(size, now);
    return 2 + size;
  }

  /// When `take` next has a packet, unless `put` or `hear` is called before.
  Time deadline() const {
    return sending_.sendable(spool_.marks.end) > 0 ? INT64_MIN : sending_.deadline(spool_.marks.end);
  }

  /// Takes a packet from the receiver.
  void hear(Time now, ByteView packet) {
    eplc_spool_marks& marks = spool_.marks;
    sending_.hear(read_packet(packet), marks.end, now);
    if (marks.session == sending_.session() && marks.kept == sending_.kept()) return;
    marks = {sending_.session(), sending_.kept(), marks.end};
    tell_marks();
  }

  void reconnect() { sending_.reconnect(); }

  // For a sender that says hello although it has nothing to send.
  bool is_greeted() const { return sending_.greeted(); }
  Time hello_deadline() const { return sending_.hello_deadline(); }
  std::size_t write_hello(Time now, std::uint8_t* packet, std::size_t capacity) {
    std::uint8_t head[kLongestHead];
    const std::size_t size = write_head(sending_.hello(now, link_), head);
    if (size > capacity) return 0;
    __builtin_memcpy(packet, head, size);
    return size;
  }

 private:
  std::uint32_t capacity() const { return spool_.size - spool_.erase_size; }

  void tell_marks() const {
    if (spool_.on_marks != nullptr) spool_.on_marks(spool_.user, &spool_.marks);
  }

  /// Calls `use(place in the ring, bytes before it, size)` for the one or two pieces of a span of the stream.
  template <class Use>
  void each_piece(Offset offset, std::size_t size, Use use) const {
    const auto at = static_cast<std::uint32_t>(offset % spool_.size);
    const std::size_t first = size < spool_.size - at ? size : spool_.size - at;
    use(at, std::size_t{0}, first);
    if (first < size) use(std::uint32_t{0}, first, size - first);
  }

  void append(ByteView bytes) {
    each_piece(spool_.marks.end, bytes.size, [&](std::uint32_t at, std::size_t done, std::size_t size) {
      if (spool_.memory == nullptr) return spool_.write(spool_.user, at, bytes.data + done, size);
      __builtin_memcpy(spool_.memory + at, bytes.data + done, size);
    });
    spool_.marks.end += bytes.size;
  }

  void read(Offset offset, std::uint8_t* bytes, std::size_t count) const {
    each_piece(offset, count, [&](std::uint32_t at, std::size_t done, std::size_t size) {
      if (spool_.memory == nullptr) return spool_.read(spool_.user, at, bytes + done, size);
      __builtin_memcpy(bytes + done, spool_.memory + at, size);
    });
  }

  eplc_spool spool_{};
  Sending sending_;
  Gate gate_;
  std::uint32_t link_ = 0;
};

}  // namespace eplc::core::delivery
