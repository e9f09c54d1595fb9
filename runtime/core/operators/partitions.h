#pragma once

#include <cstdint>

#include "runtime/core/storage/map.h"
#include "runtime/core/storage/timers.h"

namespace eplc::core {

/// The open partitions of a context, oldest first, each with the state of every statement in it.
/// When it is full, no further partition opens.
template <class Key, class State, std::uint32_t Capacity>
class Partitions {
 public:
  State& operator[](Slot slot) { return open_[slot].state; }
  const State& operator[](Slot slot) const { return open_[slot].state; }
  Slot find(const Key& key) const { return open_.find(key); }

  /// How many have opened so far; and which in that count a partition was.
  std::int64_t opened() const { return opened_; }
  std::int64_t number(Slot slot) const { return open_[slot].number; }

  /// Those that are open now: not one that opens while the loop runs.
  auto slots() const {
    return SlotRange(open_.oldest(), [this, limit = opened_](Slot slot) {
      const Slot next = open_.newer(slot);
      return next != kNoSlot && number(next) < limit ? next : kNoSlot;
    });
  }

  /// `kNoSlot` if one with this key is open already, or there is no room.
  EPLC_INLINE Slot open(Env& env, const Key& key) {
    const std::uint32_t before = open_.size();
    const Slot slot = open_.find_or_add(env, key);
    if (open_.size() == before) return kNoSlot;
    open_[slot].number = opened_++;
    return slot;
  }

  void close(Env& env, Slot slot) {
    timers_.set(env, slot, kNever);
    open_.remove(env, slot);
  }

  /// Runs what follows the closing of a partition, which may open one that closes at once: not without end.
  template <class Then>
  void after_closing(Env& env, Then&& then) {
    constexpr std::uint32_t kMostAtOnce = 16;
    if (closing_ == kMostAtOnce) return env.run_away();
    ++closing_;
    then();
    --closing_;
  }

  EPLC_INLINE void schedule(Env& env, Slot slot, Time due) { timers_.set(env, slot, due, number(slot)); }
  Time deadline() const { return timers_.deadline(); }
  Time closing() const { return timers_.deadline(); }
  Slot first_due() const { return timers_.first(); }

  template <class F>
  void parts(F&& f) {
    f(open_, timers_, opened_);
  }

 private:
  struct Partition {
    State state;
    std::int64_t number = 0;
    template <class F>
    void parts(F&& f) {
      f(state, number);
    }
  };

  Map<Key, Partition, Capacity> open_;
  Timers<Capacity> timers_;
  std::int64_t opened_ = 0;
  std::uint32_t closing_ = 0;
};

}  // namespace eplc::core
