#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/control/line_ends.h"
#include "targets/ports/link_ends.h"

// The ends of links that carry control lines as well. Without a `ControlInfo` they are the plain ones.
namespace eplc::port {

using core::control::Message;

/// Of the kind `unknown` if the packet holds none.
inline Message message_in(ByteView bytes) {
  const core::delivery::Packet packet = core::delivery::read_packet(bytes);
  return packet.kind == core::delivery::Kind::advice ? core::control::read_message(packet.payload) : Message{};
}

/// The size of the packet; 0 if there is no message, or it does not fit.
inline std::size_t write_packet(const Message& message, std::uint8_t* packet, std::size_t capacity) {
  if (message.kind == Message::Kind::unknown || capacity == 0) return 0;
  packet[0] = static_cast<std::uint8_t>(core::delivery::Kind::advice);
  const std::size_t size = 1 + core::control::write_message(message, packet + 1, capacity - 1);
  return size <= capacity ? size : 0;
}

class ControlledSendingEnd : public SendingEnd {
 public:
  ControlledSendingEnd(void* fragment, Restart restart, std::uint32_t link, const eplc_spool& spool,
                       std::uint32_t patience_ms, const core::ControlInfo* lines, std::uint32_t number)
      : SendingEnd(fragment, restart, link, spool, patience_ms),
        lines_(lines),
        number_(number),
        confirming_(number, patience_ms > 0 ? patience_ms : core::delivery::Patience().first) {}

  std::size_t take(core::Time now, std::uint8_t* packet, std::size_t capacity) {
    const std::size_t size = SendingEnd::take(now, packet, capacity);
    if (size > 0 || capacity == 0 || lines_ == nullptr || now < deadline()) return size;
    if (!outbox.is_greeted()) return outbox.write_hello(now, packet, capacity);
    const Message receipt = confirming_.owed(*lines_, fragment_);
    if (now < confirming_.deadline(receipt)) return 0;
    confirming_.sent(receipt, now);
    return write_packet(receipt, packet, capacity);
  }

  /// It says hello even with nothing to send, since orders may wait for it.
  core::Time deadline() const {
    if (lines_ == nullptr) return SendingEnd::deadline();
    if (!outbox.is_greeted()) return outbox.hello_deadline();
    return core::earliest(SendingEnd::deadline(), confirming_.deadline(confirming_.owed(*lines_, fragment_)));
  }

  void hear(core::Time now, ByteView packet) {
    const Message message = message_in(packet);
    if (lines_ == nullptr || message.kind == Message::Kind::unknown) return SendingEnd::hear(now, packet);
    if (message.kind != Message::Kind::receipt && lines_->hear(fragment_, number_, message)) confirming_.heard(message);
  }

 private:
  const core::ControlInfo* lines_;
  std::uint32_t number_;
  core::control::Confirming confirming_;
};

class ControlledReceivingEnd : public ReceivingEnd {
 public:
  ControlledReceivingEnd(void* fragment, Receive receive, std::uint32_t sender, std::uint8_t* buffer,
                         std::uint32_t size, eplc_position position, const core::ControlInfo* lines)
      : ReceivingEnd(fragment, receive, sender, buffer, size, position), lines_(lines), ordering_(sender) {}

  eplc_status hear(ByteView packet) {
    offered_ = 0;
    if (core::delivery::read_packet(packet).kind == core::delivery::Kind::hello) {
      ordering_.greeted();
      defers_ = true;
    }
    const Message message = message_in(packet);
    if (lines_ == nullptr || message.kind != Message::Kind::receipt) return ReceivingEnd::hear(packet);
    if (lines_->hear(fragment_, sender_, message)) ordering_.heard(message);
    return EPLC_OK;
  }

  /// Acknowledgements and control take turns, so both get through though an app asks only once after each burst.
  std::size_t reply(std::uint8_t* packet) {
    const bool defers = defers_ || lines_ == nullptr;
    defers_ = false;
    if (const std::size_t size = defers ? ReceivingEnd::reply(packet) : 0; size > 0 || lines_ == nullptr) return size;
    const std::size_t size = write_packet(next_message(), packet, EPLC_REPLY_SIZE);
    defers_ = size > 0;
    return size > 0 ? size : ReceivingEnd::reply(packet);
  }

 private:
  /// An order is repeated once for each time that the sender is heard.
  Message next_message() {
    if (const Message echo = ordering_.take_echo(); echo.kind != Message::Kind::unknown) return echo;
    const Message order = ordering_.next_order(*lines_, fragment_);
    if (order.order.id == offered_) return {};
    offered_ = order.order.id;
    return order;
  }

  const core::ControlInfo* lines_;
  core::control::Ordering ordering_;
  std::uint64_t offered_ = 0;
  /// The next reply is the intake's, if it has one.
  bool defers_ = false;
};

}  // namespace eplc::port
