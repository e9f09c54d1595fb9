#pragma once

#include <cstdint>

#include "runtime/core/link/receiver.h"
#include "runtime/core/link/turn.h"
#include "runtime/core/storage/map.h"

// What a node keeps for each of its senders.
namespace eplc::core::link {

/// Where a step stands in the order of one machine.
struct Position {
  Time time = INT64_MIN;
  Phase phase = Phase::timers;
  /// An event's order in its millisecond; for timers, the place of their channel in the graph.
  std::uint32_t rank = 0;

  bool operator<(const Position& other) const {
    if (time != other.time) return time < other.time;
    return phase != other.phase ? phase < other.phase : rank < other.rank;
  }
  /// Steps that one machine would have run as one, for all devices at once.
  bool is_of_round() const { return phase == Phase::timers || rank == kReleaseOrder; }
  bool shares_round(const Position& other) const {
    return is_of_round() && other.is_of_round() && time == other.time && phase == other.phase;
  }

  template <class F>
  void parts(F&& f) {
    f(time, phase, rank);
  }
};

/// One incoming link.
struct Port {
  Terms terms;
  /// The numbers of its senders, and how many of them report to this device.
  std::uint32_t first_sender = 0;
  std::uint32_t senders = 1;
  std::uint32_t expected = 1;
  /// The devices with sources that one sender stands for; 0 if its silence tells nothing, as it sends no progress.
  std::uint32_t devices_each = 0;
  /// How far a sender may lag behind the wall clock; 0 if it is always waited for.
  Time patience = 0;
};

/// One sender.
struct Lane {
  enum class State : std::uint8_t { merging, silent, over };

  Receiver receiver;
  /// Nothing that it brings will be earlier.
  Position reached;
  /// Its device key, if the transport has vouched for one.
  Nullable<Text> identity;
  std::uint32_t sender = 0;
  /// Its number among the lanes of its link, by which its decoders are found.
  std::uint32_t ordinal = 0;
  /// How many of the devices behind it are silent, by its own account.
  std::uint32_t silent_behind = 0;
  std::uint8_t link = 0;
  State state = State::merging;
  bool drains = false;

  void clear(Env& env) {
    receiver.clear(env);
    release(env, identity);
  }

  bool may_send(Nullable<Text> key) const { return !identity.present || identical(identity, key); }

  template <class Integer>
  bool may_send(Nullable<Integer> key) const {
    if (!identity.present) return true;
    const bool negative = identity.value.size > 0 && identity.value[0] == '-';
    auto rest = static_cast<std::uint64_t>(key.value);
    if (negative) rest = 0 - rest;
    for (std::uint32_t i = identity.value.size; i-- > (negative ? 1 : 0); rest /= 10) {
      if (identity.value[i] != static_cast<char>('0' + (rest % 10))) return false;
    }
    return key.present && rest == 0;
  }
};

/// The decoders of one channel: one for each sender that has used it.
template <class Coder, std::uint32_t Capacity>
class Decoders {
 public:
  /// Null if there is no room.
  Coder* of(Env& env, const Lane& lane) {
    return coders_.extend(env, lane.ordinal + 1) ? &coders_[lane.ordinal] : nullptr;
  }

  void clear(Env& env) { coders_.clear(env); }
  void archive(Archive& a) {
    if (a.loading()) clear(a.env());
    a(coders_);
  }

 private:
  Vec<Coder, Capacity> coders_;
};

/// The lanes that are merging, in a heap. A lane's entry may be earlier than the lane has become: it is put right
/// when it gets to the front, so a frame that arrives costs nothing here.
template <std::uint32_t Capacity>
class LaneQueue {
 public:
  struct Entry {
    Position position;
    std::uint32_t sender = 0;
    Slot lane = 0;

    bool operator<(const Entry& other) const {
      return position < other.position || (!(other.position < position) && sender < other.sender);
    }
  };

  bool empty() const { return heap_.empty(); }
  const Entry& front() const { return heap_[0]; }

  bool push(Env& env, std::uint32_t sender, Slot lane) {
    const Entry entry{{}, sender, lane};
    if (!heap_.extend(env, heap_.size() + 1)) return false;
    std::uint32_t at = heap_.size() - 1;
    for (; at > 0 && entry < heap_[(at - 1) / 2]; at = (at - 1) / 2) heap_[at] = heap_[(at - 1) / 2];
    heap_[at] = entry;
    return true;
  }

  /// Gives the front lane its true position, and tells whether it is still in front.
  bool correct_front(const Position& position) { return sink({position, front().sender, front().lane}) == 0; }

  void pop(Env& env) {
    const Entry last = heap_[heap_.size() - 1];
    heap_.truncate(env, heap_.size() - 1);
    if (!empty()) sink(last);
  }

  void clear(Env& env) { heap_.clear(env); }

 private:
  std::uint32_t sink(const Entry& entry) {
    std::uint32_t at = 0;
    for (std::uint32_t child = 1; child < heap_.size(); at = child, child = (2 * at) + 1) {
      if (child + 1 < heap_.size() && heap_[child + 1] < heap_[child]) ++child;
      if (!(heap_[child] < entry)) break;
      heap_[at] = heap_[child];
    }
    heap_[at] = entry;
    return at;
  }

  Vec<Entry, Capacity> heap_;
};

}  // namespace eplc::core::link
