#pragma once

#include <cstdint>

#include "runtime/core/storage/buffer.h"

namespace eplc::core {

/// At most one deadline for each slot, in a heap. Of equal deadlines, the lower `rank` comes first.
template <std::uint32_t Capacity>
class Timers {
 public:
  Time deadline() const { return heap_.empty() ? kNever : heap_[0].due; }
  /// The slot whose deadline that is.
  Slot first() const { return heap_[0].slot; }

  Time due(Slot slot) const {
    return slot < places_.size() && places_[slot].at != kNoSlot ? heap_[places_[slot].at].due : kNever;
  }

  /// `kNever` cancels.
  EPLC_INLINE void set(Env& env, Slot slot, Time due, std::int64_t rank = 0) {
    const std::uint32_t at = slot < places_.size() ? places_[slot].at : kNoSlot;
    if (due != (at == kNoSlot ? kNever : heap_[at].due)) change(env, at, {due, rank, slot});
  }

  template <class F>
  void parts(F&& f) {
    f(heap_, places_);
  }

 private:
  struct Timer {
    Time due = kNever;
    std::int64_t rank = 0;
    Slot slot = kNoSlot;
    bool operator<(const Timer& other) const { return due != other.due ? due < other.due : rank < other.rank; }
    template <class F>
    void parts(F&& f) {
      f(due, rank, slot);
    }
  };
  struct Place {
    std::uint32_t at = kNoSlot;
    template <class F>
    void parts(F&& f) {
      f(at);
    }
  };

  EPLC_APART void change(Env& env, std::uint32_t at, Timer timer) {
    env.wake_at(timer.due);
    if (at == kNoSlot) {
      if (!places_.extend(env, timer.slot + 1)) return env.lose(EPLC_LOSS_TOO_MANY_ROWS);
      if (!heap_.push(env, timer)) return;
      at = heap_.size() - 1;
    } else if (timer.due == kNever) {
      places_[timer.slot].at = kNoSlot;
      timer = heap_[heap_.size() - 1];
      heap_.truncate(env, heap_.size() - 1);
      if (at == heap_.size()) return;
    }
    settle(at, timer);
  }

  void settle(std::uint32_t at, const Timer& timer) {
    for (; at > 0 && timer < heap_[(at - 1) / 2]; at = (at - 1) / 2) put(at, heap_[(at - 1) / 2]);
    for (std::uint32_t child = (2 * at) + 1; child < heap_.size(); at = child, child = (2 * at) + 1) {
      if (child + 1 < heap_.size() && heap_[child + 1] < heap_[child]) ++child;
      if (!(heap_[child] < timer)) break;
      put(at, heap_[child]);
    }
    put(at, timer);
  }

  void put(std::uint32_t at, const Timer& timer) {
    heap_[at] = timer;
    places_[timer.slot].at = at;
  }

  Vec<Timer, Capacity> heap_;
  Vec<Place, Capacity> places_;
};

}  // namespace eplc::core
