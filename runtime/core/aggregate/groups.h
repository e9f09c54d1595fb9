#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/core/storage/map.h"

namespace eplc::core {

/// How long a group's accumulators last.
enum class Lifetime : std::uint8_t {
  /// Until its last row has left.
  rows,
  /// The same to all who look, but it lingers until many are empty: its next row may come soon.
  lingering,
  forever,
  /// For one delivery.
  delivery,
  /// For one delivery, and the next one reports the group even if it brings no row for it.
  batch,
};

/// The groups of an aggregate. `State` holds the accumulators. When it is full, rows with a new key are refused.
template <class Key, class State, std::uint32_t Capacity, Lifetime Lasts>
class Groups {
 public:
  State& operator[](Slot slot) { return groups_[slot].state; }
  decltype(auto) key(Slot slot) const { return groups_.key(slot); }
  Slot find(const Key& key) const { return groups_.find(key); }
  auto slots() const { return groups_.slots(); }

  /// Counts a row into or out of its group. `kNoSlot` if there is no room.
  EPLC_INLINE Slot count(Env& env, Change change, const Key& key) {
    if constexpr (kLingers) {
      if (change == Change::insert && EPLC_UNLIKELY(groups_.size() > sweep_above_)) sweep(env);
    }
    const Slot slot = groups_.find_or_add(env, key);
    if (slot != kNoSlot) groups_[slot].rows += change == Change::insert ? 1 : -1;
    return slot;
  }

  /// The group to which rows that have been gathered elsewhere are to be added.
  Slot receive(Env& env, const Key& key) {
    const Slot slot = count(env, Change::insert, key);
    if (Lasts == Lifetime::batch && slot != kNoSlot) touch(slot);
    return slot;
  }

  /// Gives a group its place in the order before its rows come.
  void reserve(Env& env, const Key& key, bool fed) {
    if (const Slot slot = groups_.find_or_add(env, key); slot != kNoSlot) groups_[slot].fed = fed;
  }

  /// As if all rows had left.
  void forget_rows(Env& env) {
    for (const Slot slot : slots()) {
      reset(env, groups_[slot].state);
      groups_[slot].rows = 0;
      groups_.remove(env, slot);
    }
  }

  /// Notes that this delivery concerns the group, and tells whether that is news.
  EPLC_INLINE bool touch(Slot slot) {
    Group& group = groups_[slot];
    if (group.touched) return false;
    group.touched = true;
    if constexpr (kKeyed) {
      group.next_touched = kNoSlot;
      (first_touched_ == kNoSlot ? first_touched_ : groups_[last_touched_].next_touched) = slot;
      last_touched_ = slot;
    }
    return true;
  }

  /// The groups that this delivery concerns, in the order in which it reached them.
  EPLC_INLINE auto touched() const {
    const Slot first = kKeyed ? first_touched_ : groups_[0].touched ? 0 : kNoSlot;
    return SlotRange(first, [this](Slot slot) { return kKeyed ? groups_[slot].next_touched : kNoSlot; });
  }

  bool is_touched(Slot slot) const { return groups_[slot].touched; }

  /// Ends the delivery.
  EPLC_INLINE void finish(Env& env) {
    const auto all = touched();
    first_touched_ = kNoSlot;
    for (const Slot slot : all) {
      Group& group = groups_[slot];
      group.touched = false;
      if (Lasts == Lifetime::batch && group.rows > 0) {
        group.rows = 0;
        reset(env, group.state);
        touch(slot);
      } else if (Lasts == Lifetime::delivery) {
        reset(env, group);
        groups_.remove(env, slot);
      } else {
        drop_if_empty(env, slot);
      }
    }
  }

  EPLC_INLINE void drop_if_empty(Env& env, Slot slot) {
    if (kKeyed && Lasts != Lifetime::forever && !kLingers && groups_[slot].rows <= 0) groups_.remove(env, slot);
  }

  /// Notes a row for the next tick.
  void feed(Slot slot) { groups_[slot].fed = true; }

  /// Whether it has been fed since the last call.
  bool take_fed(Slot slot) {
    const bool fed = groups_[slot].fed;
    groups_[slot].fed = false;
    return fed;
  }

  void clear(Env& env) { dispose(env, groups_); }
  void archive(Archive& a) {
    if constexpr (kLingers) pack(a.env());
    a(groups_, first_touched_, last_touched_);
  }

 private:
  friend class Gist;

  static constexpr bool kKeyed = !std::is_same_v<Key, Unit>;
  static constexpr bool kLingers = kKeyed && Lasts == Lifetime::lingering;
  static constexpr std::uint32_t kMostIdle = 4096;

  struct Group {
    State state;
    std::int64_t rows = 0;
    Slot next_touched = kNoSlot;
    bool touched = false;
    bool fed = false;
    template <class F>
    void parts(F&& f) {
      f(state, rows, next_touched, touched, fed);
    }
  };

  EPLC_COLD void sweep(Env& env) {
    for (const Slot slot : slots()) {
      if (groups_[slot].rows <= 0 && !groups_[slot].touched) groups_.remove(env, slot);
    }
    sweep_above_ = (2 * groups_.size()) + kMostIdle;
  }

  /// Leaves the groups that have rows, in the first slots: saved, they then fit a device that has room for just those.
  EPLC_COLD void pack(Env& env) {
    Keyed<Key, Group, Capacity> packed;
    for (const Slot slot : slots()) {
      const Slot moved = groups_[slot].rows > 0 ? packed.find_or_add(env, groups_.key(slot)) : kNoSlot;
      if (moved == kNoSlot) continue;
      packed[moved] = groups_[slot];
      new (&groups_[slot]) Group();
    }
    dispose(env, groups_);
    groups_ = packed;
  }

  Keyed<Key, Group, Capacity> groups_;
  Slot first_touched_ = kNoSlot;
  Slot last_touched_ = kNoSlot;
  std::conditional_t<kLingers, std::uint32_t, Unit> sweep_above_{};
};

/// One result of the group with `key`; that of no rows if there is none.
template <class AnyGroups, class Key, class State, class Accumulator>
auto group_result(Env& env, AnyGroups& groups, const Key& key, Accumulator State::* accumulator) {
  const Slot slot = groups.find(key);
  return slot != kNoSlot ? (groups[slot].*accumulator).result(env) : Accumulator().result(env);
}

/// A row that waits for the end of its delivery, to be reported with its group's results.
template <class Row>
struct Grouped {
  Row row;
  Change change = Change::insert;
  Slot group = 0;
  template <class F>
  void parts(F&& f) {
    f(row, change, group);
  }
};

}  // namespace eplc::core
