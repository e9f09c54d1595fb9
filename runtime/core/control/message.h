#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/delivery/packet.h"

// What control lines say, in the payload of an `advice` packet; docs/control.md has the layout.
namespace eplc::core::control {

using delivery::ByteView;

inline constexpr std::uint8_t kAdviceKind = 3;
inline constexpr Time kAtOnce = INT64_MIN;
/// All but the device and the value.
inline constexpr std::size_t kLongestHead = 2 + (4 * delivery::kLongestVarint);

/// Set a variable.
struct Order {
  /// Later orders have higher ones. 0 for one that is part of a replay, and does not travel.
  std::uint64_t id = 0;
  /// A hash of its name and type.
  std::uint32_t variable = 0;
  /// In event time.
  Time at = kAtOnce;
  /// `NODE/KEY`, or empty for all.
  ByteView device{};
  /// As saved state has it.
  ByteView value{};
};

/// How many devices have taken an order, and the earliest and latest times from which it holds on them.
struct Tally {
  std::uint32_t devices = 0;
  Time first = 0;
  Time last = 0;

  void add(const Tally& more) {
    if (more.devices == 0) return;
    first = devices == 0 || more.first < first ? more.first : first;
    last = devices == 0 || more.last > last ? more.last : last;
    devices += more.devices;
  }

  template <class F>
  void parts(F&& f) {
    f(devices, first, last);
  }
};

/// An order goes towards the senders. Its `receipt` comes back with a tally, and again when that has grown, until an
/// `echo` repeats the count.
struct Message {
  enum class Kind : std::uint8_t { order, receipt, echo, unknown };

  Kind kind = Kind::unknown;
  /// Of a receipt and an echo, only the id.
  Order order;
  Tally tally;
};

/// Calls `use` with each number of a message, in order.
template <class AnyMessage, class Use>
void each_number(AnyMessage& message, Use&& use) {
  use(message.order.id);
  if (message.kind == Message::Kind::order) {
    use(message.order.variable);
    use(message.order.at);
    return use(message.order.device.size);
  }
  use(message.tally.devices);
  if (message.kind == Message::Kind::echo) return;
  use(message.tally.first);
  use(message.tally.last);
}

/// Times are zigzagged, and moved up by one so that `kAtOnce` is 0.
inline std::uint64_t to_wire(Time time) {
  return (static_cast<std::uint64_t>(time) << 1 ^ static_cast<std::uint64_t>(time >> 63)) + 1;
}
inline std::uint64_t to_wire(std::uint64_t number) { return number; }
inline std::uint64_t to_wire(std::uint32_t number) { return number; }

inline void from_wire(std::uint64_t wire, Time& time) {
  time = static_cast<Time>((wire - 1) >> 1 ^ (0 - ((wire - 1) & 1)));
}
inline void from_wire(std::uint64_t wire, std::uint64_t& number) { number = wire; }
inline void from_wire(std::uint64_t wire, std::uint32_t& number) { number = static_cast<std::uint32_t>(wire); }

/// Gives its size, and writes it if it fits.
inline std::size_t write_message(const Message& message, std::uint8_t* bytes, std::size_t capacity) {
  std::uint8_t head[kLongestHead] = {kAdviceKind, static_cast<std::uint8_t>(message.kind)};
  std::uint8_t* end = head + 2;
  each_number(message, [&](auto number) { end = delivery::put_varint(end, to_wire(number)); });
  const ByteView pieces[] = {{head, static_cast<std::uint32_t>(end - head)}, message.order.device, message.order.value};
  std::size_t size = 0;
  for (const ByteView piece : pieces) {
    for (const std::uint8_t byte : piece) {
      if (size < capacity) bytes[size] = byte;
      ++size;
    }
  }
  return size;
}

/// Whatever is cut short is `unknown`.
inline Message read_message(ByteView bytes) {
  if (bytes.size < 2 || bytes[0] != kAdviceKind || bytes[1] >= static_cast<std::uint8_t>(Message::Kind::unknown))
    return {};
  Message message;
  message.kind = static_cast<Message::Kind>(bytes[1]);
  ByteView rest = delivery::drop_front(bytes, 2);
  bool whole = true;
  each_number(message, [&](auto& number) {
    std::uint64_t wire = 0;
    whole = whole && delivery::take_varint(rest, wire);
    from_wire(wire, number);
  });
  Order& order = message.order;
  if (!whole || order.id == 0 || order.device.size > rest.size) return {};
  order.device.data = rest.data;
  order.value = delivery::drop_front(rest, order.device.size);
  return message;
}

inline bool same_bytes(ByteView a, ByteView b) {
  for (std::uint32_t i = 0; a.size == b.size && i < a.size; ++i) {
    if (a[i] != b[i]) return false;
  }
  return a.size == b.size;
}

}  // namespace eplc::core::control
