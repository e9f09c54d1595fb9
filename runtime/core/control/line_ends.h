#pragma once

#include <cstdint>

#include "runtime/core/control/info.h"

// What each end of a link has to say about a fragment's orders. Nothing here has to outlive a restart.
namespace eplc::core::control {

/// The end at a sender: it confirms orders.
class Confirming {
 public:
  Confirming(std::uint32_t uplink, Time patience) : uplink_(uplink), patience_(patience) {}

  /// The fragment has taken this message of the receiver's.
  void heard(const Message& message) {
    if (message.kind == Message::Kind::order) asked_ = message.order.id;
  }

  /// The receipt that is owed; of the kind `unknown` if none is.
  Message owed(const ControlInfo& lines, const void* fragment) const {
    for (std::uint32_t n = 0; n < lines.count(fragment); ++n) {
      const Standing one = lines.standing(fragment, n);
      if (one.uplink == uplink_ && (asked_ != 0 ? one.order.id == asked_ : one.echoed < one.tally.devices))
        return {Message::Kind::receipt, {one.order.id}, one.tally};
    }
    // That order is out of date, or is counted on another way.
    return asked_ != 0 ? Message{Message::Kind::receipt, {asked_}, {}} : Message{};
  }

  /// When to send it. The pause before a repeat doubles while nothing answers.
  Time deadline(const Message& receipt) const {
    return receipt.kind == Message::Kind::unknown ? kNever : is_repeat(receipt) ? repeat_at_ : kAtOnce;
  }

  void sent(const Message& receipt, Time now) {
    repeats_ = !is_repeat(receipt) ? 0 : repeats_ < kMostDoublings ? repeats_ + 1 : repeats_;
    repeat_at_ = now + (patience_ << repeats_);
    told_ = receipt.order.id;
    told_devices_ = receipt.tally.devices;
    asked_ = 0;
  }

 private:
  static constexpr std::uint32_t kMostDoublings = 7;

  bool is_repeat(const Message& receipt) const {
    return asked_ == 0 && receipt.order.id == told_ && receipt.tally.devices == told_devices_;
  }

  std::uint32_t uplink_;
  std::uint32_t repeats_ = 0;
  std::uint32_t told_devices_ = 0;
  Time patience_;
  Time repeat_at_ = 0;
  std::uint64_t asked_ = 0;
  std::uint64_t told_ = 0;
};

/// The end at a receiver, for one sender: it gives the orders one at a time, each until it is confirmed.
class Ordering {
 public:
  /// `name` is `NODE` or `NODE/KEY`, and must stay in place; empty if it is not known.
  explicit Ordering(std::uint32_t sender, ByteView name = {}) : name_(name), sender_(sender) {}

  /// The sender has said hello, and may have forgotten all.
  void greeted() { confirmed_ = 0; }

  /// The fragment has taken this receipt.
  void heard(const Message& receipt) {
    if (receipt.order.id == offered_id_ && offered_ > confirmed_) confirmed_ = offered_;
    if (receipt.tally.devices == 0) return;
    echo_id_ = receipt.order.id;
    echo_devices_ = receipt.tally.devices;
  }

  /// Each of these is of the kind `unknown` if there is none. An echo is given once.
  Message take_echo() {
    const Message echo{
        echo_devices_ > 0 ? Message::Kind::echo : Message::Kind::unknown, {echo_id_}, {echo_devices_, 0, 0}};
    echo_devices_ = 0;
    return echo;
  }

  Message next_order(const ControlInfo& lines, const void* fragment) {
    const std::uint32_t count = lines.count(fragment);
    std::uint32_t n = count;
    while (n > 0 && lines.standing(fragment, n - 1).serial > confirmed_) --n;
    for (; n < count; ++n) {
      Standing one = lines.standing(fragment, n);
      if (one.order.id != 0 && lines.leads_to(sender_, one.order.variable) && address(one.order)) {
        offered_ = one.serial;
        offered_id_ = one.order.id;
        return {Message::Kind::order, one.order, {}};
      }
      confirmed_ = one.serial;
    }
    return {};
  }

 private:
  static ByteView node_of(ByteView name) {
    std::uint32_t size = 0;
    while (size < name.size && name[size] != '/') ++size;
    return {name.data, size};
  }

  /// False if the order is for another device. For the one that it names, it is for all that lies behind.
  bool address(Order& order) const {
    if (same_bytes(order.device, name_)) order.device = {};
    return order.device.size == 0 || (name_.size > 0 && !same_bytes(node_of(order.device), node_of(name_)));
  }

  ByteView name_;
  std::uint32_t sender_;
  /// Serials.
  std::uint32_t confirmed_ = 0;
  std::uint32_t offered_ = 0;
  std::uint32_t echo_devices_ = 0;
  std::uint64_t offered_id_ = 0;
  std::uint64_t echo_id_ = 0;
};

}  // namespace eplc::core::control
