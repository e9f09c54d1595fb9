#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/eplc.h"
#include "runtime/core/memory.h"
#include "runtime/core/value.h"

namespace eplc::core {

/// What the operators of one fragment share: the clock, memory and counters.
struct Env {
  Time now = 0;
  /// No timer is due before this.
  Time wake = kNever;
  /// Set by a function that has no answer, such as `% 0`. The operator that called it drops the row.
  bool failed = false;
  /// The input has ended, and only the timers that release held rows still run.
  bool draining = false;
  /// What the call under way will return.
  eplc_status status = EPLC_OK;
  eplc_stats stats{};
  eplc_allocator allocator{};
  const eplc_services* services = nullptr;
  Scratch scratch;

  EPLC_INLINE void wake_at(Time time) {
    if (time < wake) wake = time;
  }

  /// When an operator's timer is due.
  template <class Operator>
  Time due(const Operator& timed) const {
    return draining ? timed.closing() : timed.deadline();
  }

  template <class Operator>
  Time due_unless_draining(const Operator& timed) const {
    return draining ? kNever : timed.deadline();
  }

  /// `period` after `from`, or never if that is past the end of time.
  static constexpr Time after(Time from, std::int64_t period) {
    Time sum = 0;
    return __builtin_add_overflow(from, period, &sum) ? kNever : sum;
  }

  EPLC_COLD void lose(eplc_loss why) {
    if (stats.lost[why] != UINT32_MAX) ++stats.lost[why];
  }

  /// Counts one loss for the row, however many of its functions fail.
  void fail(eplc_loss why) {
    if (!failed) lose(why);
    failed = true;
  }

  /// Gives false, for the event is skipped.
  EPLC_COLD bool refuse_late() {
    lose(EPLC_LOSS_LATE);
    if (status == EPLC_OK) status = EPLC_LATE;
    return false;
  }

  EPLC_COLD void run_away() {
    lose(EPLC_LOSS_RUNAWAY);
    status = EPLC_RUNAWAY;
  }

  EPLC_INLINE eplc_status take_status() {
    const eplc_status taken = status;
    status = EPLC_OK;
    return taken;
  }

  /// Whether a function has failed since the last call.
  EPLC_INLINE bool take_failure() {
    if (!EPLC_UNLIKELY(failed)) return false;
    failed = false;
    return true;
  }

  /// Whether a condition that may have failed lets a row through.
  EPLC_INLINE bool passes(Boolean condition) { return !take_failure() && holds(condition); }

  /// Null if evaluating it has failed, for a value whose operator goes on without it.
  template <class T>
  EPLC_INLINE Nullable<T> null_if_failed(Nullable<T> value) {
    return take_failure() ? Nullable<T>() : value;
  }

  /// Null if there is no room.
  void* allocate(std::size_t bytes) const {
    return allocator.allocate != nullptr ? allocator.allocate(allocator.user, bytes) : nullptr;
  }
  void release(const void* memory, std::size_t bytes) const {
    allocator.release(allocator.user, const_cast<void*>(memory), bytes);
  }

  /// Room that lasts until the next event or timer. If there is none, it fails and gives null.
  template <class T>
  T* temporary(std::size_t count) {
    void* memory = count < UINT32_MAX / sizeof(T) ? scratch.take(allocator, count * sizeof(T)) : nullptr;
    if (memory == nullptr) fail(EPLC_LOSS_TEXT_TOO_LONG);
    return static_cast<T*>(memory);
  }
};

}  // namespace eplc::core
