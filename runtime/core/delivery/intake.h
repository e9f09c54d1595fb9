#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/delivery/receiving.h"

namespace eplc::core::delivery {

/// The receiving end of an acknowledged link, for firmware and apps: packets go in, and each frame comes out once, in
/// order. An app that saves its fragment saves `position` with it, and sends the reply afterwards.
class Intake {
 public:
  /// `buffer` holds the sender's largest frame and two bytes more.
  void start(std::uint8_t* buffer, std::uint32_t size, Receiving position) {
    *this = {};
    buffer_ = buffer;
    size_ = size;
    position_ = position;
  }

  const Receiving& position() const { return position_; }

  /// Calls `on_frame(ByteView)` with the frames that a packet completes.
  template <class OnFrame>
  void hear(ByteView bytes, OnFrame&& on_frame) {
    const Packet packet = read_packet(bytes);
    if (packet.kind == Kind::hello) return greet(packet);
    if (packet.kind != Kind::narrow && packet.kind != Kind::wide) return;
    for (const std::uint8_t byte : position_.continuation(packet, held_)) {
      if (held_ == size_) return;
      buffer_[held_++] = byte;
      ByteView stream{buffer_, held_};
      ByteView frame{};
      if (!take_frame(stream, frame)) continue;
      on_frame(frame);
      position_.kept += held_;
      held_ = 0;
      owes_ack_ = true;
    }
  }

  /// Writes what the sender should be told, in `kLongestHead` bytes at most, and returns its size; 0 if nothing. One
  /// reply after a burst of packets acknowledges them all.
  std::size_t reply(std::uint8_t* packet) {
    if (hello_.kind != Kind::hello && !owes_ack_) return 0;
    const Packet head = hello_.kind == Kind::hello ? position_.reply(hello_, held_) : position_.ack();
    hello_ = {};
    owes_ack_ = false;
    return write_head(head, packet);
  }

 private:
  void greet(const Packet& hello) {
    hello_ = hello;
    if (!position_.is_opened_by(hello)) return;
    position_ = {hello.session, hello.offset};
    held_ = 0;
  }

  Receiving position_;
  Packet hello_;
  std::uint8_t* buffer_ = nullptr;
  std::uint32_t size_ = 0;
  std::uint32_t held_ = 0;
  bool owes_ack_ = false;
};

}  // namespace eplc::core::delivery
