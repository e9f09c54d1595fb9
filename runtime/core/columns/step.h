#pragma once

#include <cstdint>

#include "runtime/core/columns/chunk.h"
#include "runtime/core/storage/buffer.h"

namespace eplc::core {

/// Which rows count.
enum class Reach : std::uint8_t {
  /// All since the last hand-back. None is stored.
  pane,
  length,
  time,
};

/// The results that are read as the rows come.
enum class Reads : std::uint8_t {
  nothing,
  /// For each row, its group's.
  arrivals,
  /// For each row, two: that of the row that it pushes out of a length window, and its own.
  changes,
};

/// The group of the rows that a `where` rejects, and that of all others if there are no keys.
inline constexpr Slot kRejected = 0;
inline constexpr Slot kOnlyGroup = 1;

/// What a chunk needs room for.
struct Demand {
  At count;
  /// The rows before it that are still to leave, and all that count.
  At held;
  At counted;
  std::uint32_t slots;
};

/// What one chunk does to the groups: the one place that knows in which order rows leave, enter and are read.
/// Without `Slotted`, all rows are of `kOnlyGroup`.
template <Reach Of, Reads Read, bool Slotted>
struct Step {
  static constexpr Reach kReach = Of;
  static constexpr bool kSlotted = Slotted;

  const Slot* slots = nullptr;
  At count = 0;
  At held = 0;
  /// The oldest row that stays after the chunk.
  At kept = 0;
  /// Of a length window, its length. Of a time window, the oldest row that stays when each row arrives.
  At length = 0;
  const std::int32_t* oldest = nullptr;

  EPLC_INLINE Slot slot(At i) const { return Slotted ? slots[i] : kOnlyGroup; }

  /// The oldest row that is there at any point of the delivery that brings row `i`.
  EPLC_INLINE At oldest_with(At i) const { return Of == Reach::length ? i - length : oldest[i]; }

  /// Calls `enter(row)` for the chunk, and then `leave(row, next to enter)`: the order is free if nothing is read.
  template <class Leave, class Enter>
  EPLC_INLINE void play_silently(Leave leave, Enter enter) const {
    EPLC_SCALAR_LOOP
    for (At i = 0; i < count; ++i) enter(i);
    EPLC_SCALAR_LOOP
    for (At i = -held; Of != Reach::pane && i < kept; ++i) leave(i, count);
  }

  /// Calls them in their true order, with `read(arrival, subject, slot, is_news)`: the group of row `subject` is
  /// due, unless this delivery has reported it. `enter` gives the row's slot.
  template <class Leave, class Enter, class ReadGroup>
  EPLC_INLINE void play(Leave leave, Enter enter, ReadGroup read) const {
    EPLC_SCALAR_LOOP
    for (At i = 0, left = -held; i < count; ++i) {
      const At first_left = left;
      if constexpr (Of == Reach::length) {
        if (!EPLC_UNLIKELY(i - left < length)) leave(left++, i);
      } else {
        EPLC_SCALAR_LOOP
        while (left < oldest[i]) leave(left++, i);
      }
      const Slot own = enter(i);
      if constexpr (Read == Reads::changes) {
        const At first = left != first_left ? first_left : i;
        const Slot other = slot(first);
        read(i, first, other, true);
        read(i, i, own, other != own);
      } else {
        read(i, i, own, true);
      }
    }
  }
};

}  // namespace eplc::core
