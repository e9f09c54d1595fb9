#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/core/storage/sort.h"
#include "runtime/core/storage/sorted_numbers.h"

namespace eplc::core {

/// The ranks between which a key must lie, or a few more.
struct Bounds {
  std::int64_t low = INT64_MIN;
  std::int64_t high = INT64_MAX;
  /// They hold only for keys within these: beyond them, adding the offset wraps.
  std::int64_t least_key = INT64_MIN;
  std::int64_t greatest_key = INT64_MAX;
};

/// As `<` sees a number: -0.0 is 0.0.
template <class T>
EPLC_INLINE std::int64_t rank_for_less(T value) {
  return rank_of(static_cast<T>(value + 0));
}

/// Of the keys for which `key + offset` is at least `limit` (`Sign` 1), or at most (-1).
template <int Sign, class T>
EPLC_INLINE Bounds bounded_by(Nullable<T> limit, Nullable<T> offset = T()) {
  Bounds bounds;
  std::int64_t& bound = Sign > 0 ? bounds.low : bounds.high;
  if constexpr (std::is_floating_point_v<T>) {
    const bool rounds = offset.value != 0 && __builtin_isfinite(limit.value);
    const double size = __builtin_fabs(limit.value) + __builtin_fabs(offset.value);
    const T slack = rounds ? static_cast<T>(size * (sizeof(T) == 8 ? 0x1p-49 : 0x1p-20)) : 0;
    bound = rank_for_less<T>(limit.value - offset.value - (Sign * slack));
  } else {
    constexpr std::int64_t kGreatest = INT64_MAX >> (64 - (8 * sizeof(T)));
    std::int64_t exact = 0;
    if (!__builtin_sub_overflow(std::int64_t{limit.value}, std::int64_t{offset.value}, &exact)) bound = exact;
    if (offset.value > 0) bounds.greatest_key = kGreatest - offset.value;
    if (offset.value < 0) bounds.least_key = -kGreatest - 1 - offset.value;
  }
  return bounds;
}

EPLC_INLINE Bounds both(const Bounds& a, const Bounds& b) {
  return {latest(a.low, b.low), earliest(a.high, b.high), latest(a.least_key, b.least_key),
          earliest(a.greatest_key, b.greatest_key)};
}
EPLC_INLINE Bounds either(const Bounds& a, const Bounds& b) {
  return {earliest(a.low, b.low), latest(a.high, b.high), latest(a.least_key, b.least_key),
          earliest(a.greatest_key, b.greatest_key)};
}

/// Finds the rows whose key lies in a range, oldest first. It is built when it is first asked about many rows, so it
/// need not be saved.
class RangeIndex {
 public:
  template <class T>
  EPLC_INLINE void apply(Env& env, Change change, Slot slot, Nullable<T> key) {
    if (!built_ || !key.present) return;
    if (change == Change::insert) {
      add(env, slot, rank_for_less(key.value));
    } else {
      remove(env, slot, rank_for_less(key.value));
    }
  }

  /// Those of `all` that may lie within the bounds. They are valid until the next call.
  template <class Slots, class KeyOf>
  Vec<Slot, kGrowing>& find(Env& env, const Bounds& bounds, const Slots& all, KeyOf key_of) {
    if (built_ && find_few(env, bounds)) return found_;
    found_.truncate(env);
    for (const Slot slot : all) found_.push(env, slot);
    if (!built_ && found_.size() >= kFewRows) {
      built_ = true;
      for (const Slot slot : found_) apply(env, Change::insert, slot, key_of(slot));
    }
    return found_;
  }

  void clear(Env& env) {
    dispose(env, slots_);
    ages_.clear(env);
    found_.clear(env);
  }
  static void archive(Archive& /*a*/) {}

 private:
  static constexpr std::uint32_t kFewRows = 32;
  using Place = SortedNumbers::Place;

  /// Behind the equal keys, so that the oldest of them is found first when it leaves.
  void add(Env& env, Slot slot, std::int64_t rank) {
    if (!ages_.extend(env, slot + 1)) return env.lose(EPLC_LOSS_TOO_MANY_ROWS);
    ages_[slot] = added_++;
    size_ += slots_.insert(env, rank == INT64_MAX ? slots_.end() : slots_.lower_bound(rank + 1), rank, slot) ? 1 : 0;
  }

  void remove(Env& env, Slot slot, std::int64_t rank) {
    for (Place place = slots_.lower_bound(rank); !slots_.is_end(place) && slots_.key(place) == rank;
         place = slots_.next(place)) {
      if (slots_[place] != slot) continue;
      --size_;
      return slots_.erase(env, place);
    }
  }

  /// False if sorting them would take longer than trying every row.
  bool find_few(Env& env, const Bounds& bounds) {
    found_.truncate(env);
    if (size_ == 0) return true;
    if (slots_.key(slots_.begin()) < bounds.least_key ||
        slots_.key(slots_.previous(slots_.end())) > bounds.greatest_key)
      return false;
    for (Place place = slots_.lower_bound(bounds.low); !slots_.is_end(place) && slots_.key(place) <= bounds.high;
         place = slots_.next(place)) {
      if (found_.size() > kFewRows + (size_ / kFewRows) || !found_.push(env, slots_[place])) return false;
    }
    sort(found_.begin(), found_.size(), [&](Slot a, Slot b) { return ages_[a] < ages_[b]; });
    return true;
  }

  SortedNumbers slots_;
  Vec<std::uint64_t, kGrowing> ages_;
  Vec<Slot, kGrowing> found_;
  std::uint64_t added_ = 0;
  std::uint32_t size_ = 0;
  bool built_ = false;
};

}  // namespace eplc::core
