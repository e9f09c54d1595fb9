#pragma once

#include <cstdint>

#include "runtime/core/storage/pool.h"

namespace eplc::core {

/// Finds the slots of a `Pool` by a hash, oldest first. It holds no keys: callers compare the rows that it finds.
template <std::uint32_t Capacity>
class Index {
 public:
  /// The oldest slot in the bucket of `hash`, which may hold other hashes too.
  EPLC_INLINE Slot first(std::uint32_t hash) const { return heads_.empty() ? kNoSlot : heads_[bucket(hash)].slot; }
  EPLC_INLINE Slot next(Slot slot) const { return entries_[slot].newer; }

  auto find(std::uint32_t hash) const {
    const auto from = [this, hash](Slot slot) {
      while (slot != kNoSlot && entries_[slot].hash != hash) slot = next(slot);
      return slot;
    };
    return SlotRange(from(first(hash)), [this, from](Slot slot) { return from(next(slot)); });
  }

  bool add(Env& env, Slot slot, std::uint32_t hash) {
    if (EPLC_UNLIKELY(is_crowded())) split(env);
    if (heads_.empty() || !entries_.extend(env, slot + 1)) {
      env.lose(EPLC_LOSS_TOO_MANY_ROWS);
      return false;
    }
    enter(slot, hash);
    return true;
  }

  /// Does nothing if `slot` is not in it.
  void remove(Slot slot) {
    if (slot >= entries_.size() || entries_[slot].older == kNoSlot) return;
    const Slot older = entries_[slot].older;
    const Slot newer = entries_[slot].newer;
    Slot& head = heads_[bucket(entries_[slot].hash)].slot;
    entries_[newer != kNoSlot ? newer : head].older = older;
    (head == slot ? head : entries_[older].newer) = newer;
    entries_[slot].older = kNoSlot;
    --size_;
  }

  EPLC_INLINE void apply(Env& env, Change change, Slot slot, std::uint32_t hash) {
    if (change == Change::remove) return remove(slot);
    if (Capacity == kGrowing && slot < entries_.size() && !is_crowded()) return enter(slot, hash);
    add(env, slot, hash);
  }

  void clear(Env& env) {
    entries_.clear(env);
    heads_.clear(env);
    size_ = 0;
  }

  /// Saves the entries bucket by bucket, since how many buckets there are depends on the storage.
  void archive(Archive& a) {
    const std::uint32_t size = a.count(size_);
    for (std::uint32_t i = 0; a.loading() && i < size && a.ok(); ++i) {
      const Slot slot = a.count(0);
      a.require(add(a.env(), slot, a.count(0)), EPLC_NO_ROOM);
    }
    for (std::uint32_t i = 0; !a.loading() && i < heads_.size(); ++i) {
      for (Slot slot = heads_[i].slot; slot != kNoSlot; slot = next(slot)) {
        a.count(slot);
        a.count(entries_[slot].hash);
      }
    }
  }

 private:
  /// Where memory is plentiful, sparse buckets save mispredicted branches; all the more while they fit a cache.
  std::uint32_t buckets_per_slot() const { return Capacity != kGrowing ? 1 : size_ >= 8 && size_ < 1024 ? 16 : 4; }

  static constexpr std::uint32_t most_buckets() {
    std::uint32_t buckets = Capacity == kGrowing ? kGrowing : 1;
    while (buckets < Capacity) buckets *= 2;
    return buckets;
  }

  /// `older` of a bucket's oldest entry is its newest.
  struct Entry {
    std::uint32_t hash = 0;
    Slot older = kNoSlot;
    Slot newer = kNoSlot;
  };
  struct Head {
    Slot slot = kNoSlot;
  };

  std::uint32_t bucket(std::uint32_t hash) const { return hash & (heads_.size() - 1); }

  bool is_crowded() const { return size_ * buckets_per_slot() >= heads_.size(); }

  EPLC_INLINE void enter(Slot slot, std::uint32_t hash) {
    entries_[slot].hash = hash;
    link(slot);
    ++size_;
  }

  void link(Slot slot) {
    Entry& entry = entries_[slot];
    Slot& head = heads_[bucket(entry.hash)].slot;
    entry.newer = kNoSlot;
    if (head == kNoSlot) {
      head = entry.older = slot;
    } else {
      entry.older = entries_[head].older;
      entries_[entry.older].newer = entries_[head].older = slot;
    }
  }

  EPLC_COLD void split(Env& env) {
    const std::uint32_t before = heads_.size();
    if (!heads_.extend(env, before == 0 ? 1 : 2 * before)) return;
    for (std::uint32_t i = 0; i < before; ++i) {
      const Slot oldest = heads_[i].slot;
      heads_[i].slot = kNoSlot;
      for (const Slot slot : SlotRange(oldest, [this](Slot at) { return next(at); })) link(slot);
    }
  }

  Vec<Entry, Capacity> entries_;
  Vec<Head, most_buckets()> heads_;
  std::uint32_t size_ = 0;
};

/// The hash of some values, for an `Index`.
template <class... Values>
EPLC_INLINE std::uint32_t hash_of(const Values&... values) {
  std::uint64_t seed = 0;
  ((seed = hash(seed, values)), ...);
  return finish_hash(seed);
}

}  // namespace eplc::core
