#pragma once

#include <cstdint>

#include "runtime/core/storage/map.h"

namespace eplc::core {

/// `match_recognize` of a plain sequence such as `A B C`, which needs no automaton: at most one partial match waits at
/// each place. With `Overlap`, a match leaves the other partial matches running.
template <class Registers, class Key, std::uint32_t Length, bool Overlap, std::uint32_t Keys>
class SequenceMatcher {
 public:
  /// `take(place, registers)` tells whether the row fits that place, and if so captures it.
  template <class Take, class Emit>
  EPLC_INLINE void push(Env& env, const Key& key, Take&& take, Emit&& emit) {
    const Slot slot = partitions_.find_or_add(env, key);
    if (slot == kNoSlot) return;
    Partials& partials = partitions_[slot];
    step<Length - 1>(env, partials, take, emit);
    if (partials.waiting == 0) partitions_.remove(env, slot);
  }

  template <class F>
  void parts(F&& f) {
    f(partitions_);
  }

 private:
  static_assert(Length >= 2 && Length <= 32);

  /// Bit n of `waiting`: a partial match has filled the places up to n, and `after[n]` is its registers.
  struct Partials {
    std::uint32_t waiting = 0;
    Registers after[Length - 1];
    template <class F>
    void parts(F&& f) {
      f(waiting, after);
    }
  };

  template <std::uint32_t Place, class Take, class Emit>
  EPLC_INLINE static void step(Env& env, Partials& partials, Take& take, Emit& emit) {
    constexpr std::uint32_t kBefore = 1U << Place >> 1;
    if (Place == 0 || (partials.waiting & kBefore) != 0) {
      partials.waiting &= ~kBefore;
      Registers registers = Place == 0 ? Registers() : partials.after[Place == 0 ? 0 : Place - 1];
      if (take(Place, registers)) {
        if constexpr (Place < Length - 1) {
          if (replace_row(env, partials.after[Place], registers)) partials.waiting |= 1U << Place;
        } else {
          if (!Overlap) partials.waiting = 0;
          emit(registers);
          if (!Overlap) return;
        }
      }
    }
    if constexpr (Place > 0) step<Place - 1>(env, partials, take, emit);
  }

  Keyed<Key, Partials, Keys> partitions_;
};

}  // namespace eplc::core
