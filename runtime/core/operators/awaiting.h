#pragma once

#include <cstdint>

#include "runtime/core/storage/index.h"

namespace eplc::core {

/// `every A -> B where timer:within(constant)`, with or without the guard: the matches of A that wait for their B.
/// They expire in the order in which they came and nothing sees it, so they need no timer and no tree of terms.
/// It is saved as the `Pattern` that it stands for.
template <class Registers>
class Awaiting {
 public:
  /// `key` is the hash of the values that it waits for.
  EPLC_INLINE void add(Env& env, Registers registers, std::uint32_t key, Time due) {
    while (!waiting_.empty() && is_over(env, waiting_.oldest())) remove(env, waiting_.oldest());
    if (!keep_row(env, registers)) return;
    const Slot slot = waiting_.add(env);
    if (slot == kNoSlot) return release_row(env, registers);
    waiting_[slot] = {registers, key, due};
    if (!by_key_.add(env, slot, key)) waiting_.remove(env, slot);
  }

  /// Ends the wait of each one with this key for which `take(registers)` holds, oldest first.
  template <class Take, class Emit>
  EPLC_INLINE void offer(Env& env, std::uint32_t key, Take&& take, Emit&& emit) {
    for (const Slot slot : by_key_.find(key)) {
      Registers registers = waiting_[slot].registers;
      if (is_over(env, slot) || !take(registers)) continue;
      emit(registers);
      remove(env, slot);
    }
  }

  template <class AnyPattern>
  EPLC_COLD void hand_back(Env& env, AnyPattern& pattern) {
    const Slot root = pattern.begin_sequence(env);
    for (const Slot slot : waiting_.slots()) {
      if (!is_over(env, slot))
        pattern.await(env, root, waiting_[slot].registers, waiting_[slot].key, waiting_[slot].due);
    }
    reset(env, *this);
  }

  /// `key(registers)` gives the hash.
  template <class AnyPattern, class Key>
  EPLC_COLD void take_over(Env& env, AnyPattern& pattern, Key key) {
    pattern.each_awaiting([&](const Registers& registers, Time due) { add(env, registers, key(registers), due); });
    reset(env, pattern);
  }

  template <class F>
  void parts(F&& f) {
    f(waiting_, by_key_);
  }

 private:
  struct Match {
    Registers registers;
    std::uint32_t key = 0;
    Time due = kNever;
    template <class F>
    void parts(F&& f) {
      f(registers);
    }
  };

  bool is_over(const Env& env, Slot slot) const {
    return waiting_[slot].due <= env.now && waiting_[slot].due != kNever;
  }

  EPLC_INLINE void remove(Env& env, Slot slot) {
    by_key_.remove(slot);
    waiting_.remove(env, slot);
  }

  Pool<Match, kGrowing> waiting_;
  Index<kGrowing> by_key_;
};

}  // namespace eplc::core
