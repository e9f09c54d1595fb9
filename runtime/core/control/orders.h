#pragma once

#include <cstdint>
#include <utility>

#include "runtime/core/checkpoint.h"
#include "runtime/core/control/info.h"
#include "runtime/core/storage/buffer.h"

namespace eplc::core::control {

/// What a fragment makes of a value for a variable.
enum class Fit : std::uint8_t { not_here, unfit, fits };

/// Checks a value against a variable's type, and unless it is a `trial` assigns it.
template <class Value>
EPLC_COLD Fit load_value(Env& env, Value& variable, ByteView bytes, bool trial) {
  if (bytes.size == 0) return Fit::unfit;
  Value value{};
  Archive archive = Archive::loading(env, bytes.data, bytes.size);
  archive(value);
  const bool fits = archive.ok() && archive.position() == bytes.size;
  if (fits && !trial) std::swap(variable, value);
  dispose(env, value);
  return fits ? Fit::fits : Fit::unfit;
}

/// The orders that stand in a fragment: each is carried out when the clock reaches its time, before the timers and
/// events of that instant, and is then kept for senders that are new or have forgotten it.
///
/// A `Node` is the fragment:
///   Fit take_value(variable, value, trial)
///   static bool leads_to(sender, variable)
template <std::uint32_t Capacity, std::uint32_t Bytes, std::uint32_t Senders>
class Orders {
 public:
  /// As `ControlInfo::hear`.
  template <class Node>
  EPLC_COLD bool hear(Node& node, std::uint32_t from, const Message& message) {
    Entry* known = find(message.order.id);
    if (known == nullptr)
      return message.kind != Message::Kind::order || add(node, message.order, from, Env::after(node.env.now, 1));
    if (message.kind == Message::Kind::receipt) return count_receipt(node.env, *known, from, message.tally);
    if (message.kind == Message::Kind::echo && known->uplink == from) known->echoed = message.tally.devices;
    return true;
  }

  /// Only before anything has happened can an order hold from the present instant, and not from the next.
  template <class Node>
  EPLC_COLD bool add(Node& node, const Order& order, std::uint32_t uplink, Time soonest) {
    Env& env = node.env;
    const Fit fit = order.device.size == 0 ? node.take_value(order.variable, order.value, true) : Fit::not_here;
    if (fit == Fit::unfit) return false;
    if (is_replaced(order, soonest)) return true;
    Entry entry{order.id, order.id, order.at, order.at > soonest ? order.at : soonest};
    entry.variable = order.variable;
    entry.uplink = uplink;
    entry.serial = ++serials_;
    if (fit == Fit::fits) entry.tally = {1, entry.time, entry.time};
    if (!entry.keep(env, order)) return false;
    drop_replaced(env, entry);
    if (!entries_.extend(env, entries_.size() + 1)) {
      dispose(env, entry);
      return false;
    }
    entries_[entries_.size() - 1] = entry;
    schedule(env);
    return true;
  }

  /// None is carried out once the input has ended.
  Time deadline(const Env& env) const { return env.draining ? kNever : due_; }

  template <class Node>
  EPLC_INLINE void fire(Node& node) {
    if (EPLC_UNLIKELY(deadline(node.env) <= node.env.now)) carry_out(node);
  }

  std::uint32_t count() const { return entries_.size(); }
  Standing standing(std::uint32_t n) const {
    const Entry& entry = entries_[n];
    return {entry.order(), entry.tally, entry.serial, entry.uplink, entry.echoed, entry.is_due};
  }

  /// State without orders is as that of a release that had none.
  void save(CheckpointWriter& writer) {
    if (!entries_.empty()) writer(kFingerprint, *this);
  }

  /// After the statements.
  void restore(Env& env, const std::uint8_t* bytes, std::size_t size) {
    CheckpointReader saved(env, bytes, size);
    if (!saved.ok()) return;
    entries_.truncate(env);
    if (saved.has(kFingerprint)) saved(kFingerprint, *this);
    if (!saved.ok()) entries_.truncate(env);
    schedule(env);
  }

  template <class F>
  void parts(F&& f) {
    f(entries_, serials_);
  }

 private:
  /// "orders", and the format.
  static constexpr std::uint64_t kFingerprint = 0x6F72'6465'7273'0001;

  struct Entry {
    std::uint64_t id = 0;
    /// The highest id among itself and the orders whose place it has taken.
    std::uint64_t newest = 0;
    /// As it was ordered, and as this fragment's clock allows.
    Time at = 0;
    Time time = 0;
    Tally tally{};
    std::uint32_t variable = 0;
    std::uint32_t serial = 0;
    std::uint32_t uplink = 0;
    std::uint32_t echoed = 0;
    std::uint16_t device_size = 0;
    bool is_due = false;
    /// The device, and then the value.
    Vec<std::uint8_t, Bytes> bytes{};
    /// The devices that each sender has counted.
    Vec<std::uint32_t, Senders> counts{};

    ByteView device() const { return {&bytes[0], device_size}; }
    Order order() const {
      return {id, variable, at, device(), delivery::drop_front({&bytes[0], bytes.size()}, device_size)};
    }

    bool keep(Env& env, const Order& given) {
      if (given.value.size == 0 || given.device.size > UINT16_MAX) return false;
      if (!bytes.extend(env, given.device.size + given.value.size)) return false;
      device_size = static_cast<std::uint16_t>(given.device.size);
      for (std::uint32_t i = 0; i < bytes.size(); ++i)
        bytes[i] = i < device_size ? given.device[i] : given.value[i - device_size];
      return true;
    }

    bool covers(std::uint32_t other_variable, ByteView other_device) const {
      return variable == other_variable && (device_size == 0 || same_bytes(device(), other_device));
    }

    /// The senders' clocks are ahead of this one, and they say when it took effect.
    Time latest() const { return tally.devices > 0 && tally.last > time ? tally.last : time; }

    bool follows(const Entry& other) const {
      if (other.serial > serial) return latest() > other.latest() && (other.at != kAtOnce || other.tally.devices > 0);
      return other.serial < serial && time >= other.time;
    }

    template <class F>
    void parts(F&& f) {
      f(id, newest, at, time, tally, variable, serial, uplink, echoed, device_size, is_due, bytes, counts);
    }
  };

  Entry* find(std::uint64_t id) {
    for (Entry& entry : entries_) {
      if (entry.id == id) return &entry;
    }
    return nullptr;
  }

  /// A receiver repeats an order until its own clock says that it is out of date.
  bool is_replaced(const Order& order, Time soonest) {
    for (const Entry& entry : entries_) {
      const bool shares_time = order.at <= soonest ? entry.time <= soonest : entry.time == order.at;
      if (order.id != 0 && order.id <= entry.newest && shares_time && entry.covers(order.variable, order.device))
        return true;
    }
    return false;
  }

  void drop_replaced(Env& env, Entry& later) {
    const Entry by = later;
    std::uint64_t newest = by.newest;
    entries_.erase_if(env, [&](const Entry& entry) {
      const bool is_over = entry.time == by.time || (entry.is_due && by.time <= Env::after(env.now, 1));
      const bool goes = is_over && by.follows(entry) && by.covers(entry.variable, entry.device());
      if (goes && entry.newest > newest) newest = entry.newest;
      return goes;
    });
    // It may have moved.
    Entry* kept = &later;
    for (Entry& entry : entries_) kept = entry.serial == by.serial ? &entry : kept;
    kept->newest = newest;
  }

  void schedule(Env& env) {
    due_ = kNever;
    for (const Entry& entry : entries_) due_ = entry.is_due ? due_ : earliest(due_, entry.time);
    env.wake_at(due_);
  }

  template <class Node>
  EPLC_COLD void carry_out(Node& node) {
    for (; due_ <= node.env.now && due_ != kNever; schedule(node.env)) {
      Entry* entry = entries_.begin();
      while (entry->is_due || entry->time != due_) ++entry;
      entry->is_due = true;
      if (entry->device_size == 0) node.take_value(entry->variable, entry->order().value, false);
      drop_replaced(node.env, *entry);
    }
  }

  static bool count_receipt(Env& env, Entry& entry, std::uint32_t sender, Tally tally) {
    if (!entry.counts.extend(env, sender + 1)) return false;
    std::uint32_t& counted = entry.counts[sender];
    if (tally.devices <= counted) return true;
    tally.devices -= counted;
    counted += tally.devices;
    entry.tally.add(tally);
    return true;
  }

  Vec<Entry, Capacity> entries_;
  std::uint32_t serials_ = 0;
  Time due_ = kNever;
};

/// The table of a fragment whose member `orders` is one of those.
template <class Node>
constexpr ControlInfo control_info(const VariableInfo* variables, std::uint32_t count) {
  return {variables,
          count,
          [](void* fragment, std::uint32_t from, const Message& message) {
            return static_cast<Node*>(fragment)->orders.hear(*static_cast<Node*>(fragment), from, message);
          },
          [](void* fragment, const Standing& early) {
            Node& node = *static_cast<Node*>(fragment);
            node.orders.add(node, early.order, early.uplink, node.env.now);
          },
          [](const void* fragment) { return static_cast<const Node*>(fragment)->orders.count(); },
          [](const void* fragment, std::uint32_t n) { return static_cast<const Node*>(fragment)->orders.standing(n); },
          Node::leads_to,
          [](const void* fragment) { return static_cast<const Node*>(fragment)->env.now; }};
}

}  // namespace eplc::core::control
