#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/value.h"

// A batch is worked on in chunks that fit the first-level cache, each in a few short loops that do one thing.

namespace eplc::core {

/// A row's position in its chunk. The rows before the chunk have negative ones.
using At = std::ptrdiff_t;

inline constexpr At kChunkRows = 256;
/// Fewer events are quicker one by one.
inline constexpr At kFewestRows = 16;

/// All the rows of a chunk.
struct Every {
  At count;
  At operator[](At n) const { return n; }
  void end_at(At end) { count = end; }
};

/// For each byte, the positions of its set bits, a byte each.
struct BitPositions {
  std::uint64_t of[256] = {};
  constexpr BitPositions() {
    for (int bits = 1; bits < 256; ++bits) of[bits] = of[bits & (bits - 1)] << 8 | __builtin_ctz(bits);
  }
};

/// The rows of a chunk for which `row(i)` is present. It is found without a branch on the data.
struct Picked {
  At count = 0;
  std::uint8_t rows[kChunkRows + 8];

  template <class RowAt>
  EPLC_INLINE Picked(At all, RowAt row) {
    std::uint8_t flags[kChunkRows + 8];
    EPLC_VECTOR_LOOP
    for (At i = 0; i < all; ++i) flags[i] = row(i).present;
    __builtin_memset(flags + all, 0, 8);
    gather(flags, all);
  }

  At operator[](At n) const { return rows[n]; }
  void end_at(At end) {
    while (count > 0 && rows[count - 1] >= end) --count;
  }

 private:
  /// Eight flags at a time. The processors that take batches are little-endian.
  EPLC_APART void gather(const std::uint8_t* flags, At all) {
    static constexpr BitPositions kPositions;
    At picked = 0;
    EPLC_SCALAR_LOOP
    for (At i = 0; i < all; i += 8) {
      std::uint64_t eight = 0;
      __builtin_memcpy(&eight, flags + i, 8);
      const std::uint64_t positions = kPositions.of[eight * 0x0102040810204080 >> 56] + (i * 0x0101010101010101U);
      __builtin_memcpy(rows + picked, &positions, 8);
      picked += static_cast<At>(eight * 0x0101010101010101 >> 56);
    }
    count = picked;
  }
};

EPLC_INLINE void prefetch(std::uintptr_t address) {
  __builtin_prefetch(
      reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr): it may be past the end
}

/// The next events of a batch.
struct Chunk {
  const Time* times;
  /// Its position in the batch, and the events from there on.
  std::size_t first;
  std::size_t remaining;
  At count;
  /// Addresses in the columns of a later chunk. The slowest loop prefetches one for each row: the processor drops
  /// prefetches that come in a burst, and columns that are read in bursts defeat its own.
  std::uintptr_t ahead[kChunkRows];

  Chunk(const Time* all_times, std::size_t at, std::size_t end)
      : times(all_times + at), first(at), remaining(end - at), count(at_most(kChunkRows)) {}

  template <class... T>
  EPLC_INLINE void aim_ahead(const T*... columns) {
    constexpr std::size_t kRowBytes = (sizeof(T) + ...);
    std::size_t bytes = 0;
    const auto aim = [&](const void* column, std::size_t width) EPLC_INLINE_LAMBDA {
      const std::size_t from = bytes * kChunkRows / kRowBytes;
      bytes += width;
      fill_ahead(from, bytes * kChunkRows / kRowBytes,
                 reinterpret_cast<std::uintptr_t>(column) + ((first + (2 * kChunkRows)) * width), kRowBytes);
    };
    (aim(columns, sizeof(T)), ...);
  }

  /// It keeps at least one.
  void limit(At most) { count = most >= count ? count : most > 0 ? most : 1; }

  /// Ends it before `deadline`, and before an event that goes back in time.
  EPLC_APART void end_before(Time deadline) {
    if (times[count - 1] >= deadline) limit(first_at(deadline));
    std::uint64_t disorder = 0;
    EPLC_VECTOR_LOOP
    for (At i = 1; i < count; ++i) disorder |= times[i] < times[i - 1] ? 1 : 0;
    if (EPLC_UNLIKELY(disorder != 0)) {
      count = 1;
      while (times[count] >= times[count - 1] && times[count] < deadline) ++count;
    }
  }

  /// Ends it with the `rows`th of the picked rows.
  template <class Selection>
  void end_with(const Selection& picked, std::int64_t rows) {
    if (rows <= picked.count) limit(picked[rows - 1] + 1);
  }

  /// Ends it before the first picked row for which `stops(i)`.
  template <class Selection, class Stops>
  EPLC_INLINE void end_where(const Selection& picked, Stops stops) {
    At n = 0;
    while (n < picked.count && !stops(picked[n])) ++n;
    if (n < picked.count) limit(picked[n]);
  }

  /// Leaves it to the per-event function, with enough events to pay for having looked. Gives false.
  bool decline() {
    if (count < kFewestRows) count = at_most(kFewestRows);
    return false;
  }

  /// Leaves it to be taken again.
  bool retry() {
    count = 0;
    return true;
  }

  Time last_time() const { return times[count - 1]; }

 private:
  At at_most(At rows) const { return remaining < static_cast<std::size_t>(rows) ? static_cast<At>(remaining) : rows; }

  EPLC_APART void fill_ahead(std::size_t from, std::size_t to, std::uintptr_t address, std::size_t step) {
    EPLC_VECTOR_LOOP
    for (std::size_t i = from; i < to; ++i, address += step) ahead[i] = address;
  }

  At first_at(Time time) const {
    At at = 0;
    while (times[at] < time) ++at;
    return at;
  }
};

template <class... Conditions>
EPLC_INLINE bool all_hold(Conditions... conditions) {
  return (1 & ... & static_cast<int>(holds(conditions))) != 0;
}

template <class T>
EPLC_INLINE Nullable<T> null_unless(bool condition, Nullable<T> value) {
  value.present &= condition;
  return value;
}

/// A row that has passed one stage and is now to pass `next`.
template <class Row, class Next>
EPLC_INLINE auto and_pass(const Nullable<Row>& row, Next next) {
  return null_unless(row.present, next(row.value));
}

/// Whether a chunk suits the layout that has been chosen from the rows before it.
enum class Fit : std::uint8_t {
  fits,
  /// It will, or comes nearer to it, after a restart.
  again,
  never,
};

constexpr Fit worst(Fit a, Fit b) { return a > b ? a : b; }

/// One value of each row of a chunk. A null is 0.
template <class T>
struct Strip {
  alignas(64) T values[kChunkRows];
  std::uint8_t present[kChunkRows];
  bool has_nulls;

  template <class ValueAt>
  EPLC_INLINE Strip(At count, ValueAt value_at) {
    std::uint8_t all = 1;
    EPLC_VECTOR_LOOP
    for (At i = 0; i < count; ++i) {
      const auto value = value_at(i);
      values[i] = value.present ? static_cast<T>(value.value) : T();
      all &= present[i] = value.present;
    }
    has_nulls = all == 0;
  }
};

}  // namespace eplc::core
