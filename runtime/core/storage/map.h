#pragma once

#include <cstdint>

#include "runtime/core/storage/index.h"
#include "runtime/core/storage/pool.h"

namespace eplc::core {

/// Values by a row, in the order in which their keys were added. It keeps a copy of each key.
template <class Key, class Value, std::uint32_t Capacity>
class Map {
 public:
  std::uint32_t size() const { return entries_.size(); }
  Value& operator[](Slot slot) { return entries_[slot].value; }
  const Value& operator[](Slot slot) const { return entries_[slot].value; }
  const Key& key(Slot slot) const { return entries_[slot].key; }
  Slot oldest() const { return entries_.oldest(); }
  Slot newest() const { return entries_.newest(); }
  Slot older(Slot slot) const { return entries_.older(slot); }
  Slot newer(Slot slot) const { return entries_.newer(slot); }
  auto slots() const { return entries_.slots(); }

  EPLC_INLINE Slot find(const Key& key) const { return find(key, hash_row(key)); }

  /// A new key gets a fresh value. `kNoSlot` if there is no room.
  EPLC_INLINE Slot find_or_add(Env& env, const Key& key) {
    const std::uint32_t hash = hash_row(key);
    const Slot slot = find(key, hash);
    return slot != kNoSlot ? slot : add(env, key, hash);
  }

  void remove(Env& env, Slot slot) {
    index_.remove(slot);
    entries_.remove(env, slot);
  }

  /// Keeps the room.
  void remove_all(Env& env) {
    for (const Slot slot : slots()) remove(env, slot);
  }

  template <class F>
  void parts(F&& f) {
    f(entries_, index_);
  }

 private:
  struct Entry {
    Key key;
    Value value{};
    template <class F>
    void parts(F&& f) {
      f(key, value);
    }
  };

  EPLC_INLINE Slot find(const Key& key, std::uint32_t hash) const {
    Slot slot = index_.first(hash);
    while (slot != kNoSlot && !same_row(entries_[slot].key, key)) slot = index_.next(slot);
    return slot;
  }

  EPLC_APART Slot add(Env& env, Key key, std::uint32_t hash) {
    const Slot slot = entries_.add(env, EPLC_LOSS_TOO_MANY_KEYS);
    if (slot == kNoSlot) return slot;
    if (replace_row(env, entries_[slot].key, key) && index_.add(env, slot, hash)) return slot;
    entries_.remove(env, slot);
    return kNoSlot;
  }

  Pool<Entry, Capacity> entries_;
  Index<Capacity> index_;
};

/// The state of an operator without keys: one value, which is always there.
template <class Value>
class Lone {
 public:
  Value& operator[](Slot /*slot*/) { return value_; }
  const Value& operator[](Slot /*slot*/) const { return value_; }
  static Unit key(Slot /*slot*/) { return {}; }
  static auto slots() {
    return SlotRange(0, [](Slot /*slot*/) { return kNoSlot; });
  }
  static Slot find(Unit /*key*/) { return 0; }
  static Slot find_or_add(Env& /*env*/, Unit /*key*/) { return 0; }
  static void remove(Env& /*env*/, Slot /*slot*/) {}

  template <class F>
  void parts(F&& f) {
    f(value_);
  }

 private:
  Value value_{};
};

/// An operator's state for each key.
template <class Key, class Value, std::uint32_t Capacity>
using Keyed = std::conditional_t<std::is_same_v<Key, Unit>, Lone<Value>, Map<Key, Value, Capacity>>;

}  // namespace eplc::core
