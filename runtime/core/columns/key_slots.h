#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/core/columns/step.h"
#include "runtime/core/storage/map.h"

namespace eplc::core {

/// Numbers the groups. A key of `Integers` whole numbers is its own number while their ranges take few bits together,
/// and any other is looked up. A group keeps its number until the next restart, even without rows.
template <class Key, int Integers>
class KeySlots {
 public:
  /// Sets `slots[i]` for `key(i)`, which is absent if the row is rejected.
  template <class KeyAt>
  EPLC_INLINE Fit assign(Env& env, At count, At counted, KeyAt key, Slot* slots) {
    if constexpr (kPackable) {
      if (packed_) return EPLC_UNLIKELY(!pack(count, key, slots)) ? widen(count, KeyAt(key)) : Fit::fits;
    }
    if (count > 0 && named_.size() > (kMostIdle * counted) + kFewKeys) return Fit::again;
    return look_up(env, count, KeyAt(key), slots);
  }

  /// One more than the highest number.
  std::uint32_t size() const { return kOnlyGroup + (packed_ ? 1U << bits_ : named_.size()); }

  Key key(Slot slot) const {
    if (!packed_) return named_.key(slot - kOnlyGroup);
    Key key;
    each(key, [&](auto& field, const Range& range) {
      field = static_cast<decltype(field.value)>(range.base + ((slot - kOnlyGroup) >> range.shift & range.mask));
    });
    return key;
  }

  /// Of a key that has a number.
  Slot find(const Key& key) const {
    std::uint32_t misses = 0;
    return kOnlyGroup + (packed_ ? code_of(key, misses) : named_.find(key));
  }

  void restart(Env& env) {
    reset(env, named_);
    bits_ = 0;
    for (int n = 0; n < Integers && bits_ <= kMostBits; ++n) bits_ += ranges_[n].lay_out(bits_);
    packed_ = packed_ && !met_null_ && bits_ <= kMostBits;
  }
  void clear(Env& env) { dispose(env, named_); }

 private:
  static constexpr bool kPackable = Integers >= 0;
  static constexpr int kMostBits = 16;
  /// Keys are looked up afresh when they outnumber the rows by this much.
  static constexpr At kMostIdle = 2;
  static constexpr At kFewKeys = 16384;

  struct Range {
    /// Of the values that have been met.
    std::int64_t least = INT64_MAX;
    std::int64_t most = INT64_MIN;
    std::uint64_t base = 0;
    std::uint32_t mask = 0;
    int shift = 0;

    /// Gives its bits. Spare values go on both sides, so that a range that creeps outgrows it seldom.
    int lay_out(int first_bit) {
      const std::uint64_t width = least > most ? 0 : static_cast<std::uint64_t>(most) - least;
      const int bits = width == 0 ? 0 : 64 - __builtin_clzll(width);
      if (bits > kMostBits) return bits;
      mask = (1U << bits) - 1;
      shift = first_bit;
      base = least >= 0 && most <= mask ? 0 : least - ((mask - width) / 2);
      return bits;
    }
  };

  template <class AnyKey, class F>
  EPLC_INLINE void each(AnyKey& key, F f) const {
    int n = 0;
    if constexpr (kPackable) Key::fields([&](auto& field) EPLC_INLINE_LAMBDA { f(field, ranges_[n++]); }, key);
  }

  EPLC_INLINE std::uint32_t code_of(const Key& key, std::uint32_t& misses) const {
    std::uint32_t code = 0;
    each(key, [&](const auto& field, const Range& range) EPLC_INLINE_LAMBDA {
      using Word = std::conditional_t<sizeof field.value == 8, std::uint64_t, std::uint32_t>;
      const Word offset = static_cast<Word>(field.value) - static_cast<Word>(range.base);
      misses |= static_cast<std::uint32_t>(offset > range.mask) | static_cast<std::uint32_t>(!field.present);
      code |= static_cast<std::uint32_t>(offset) << range.shift;
    });
    return code;
  }

  /// False if a key lies outside the ranges.
  template <class KeyAt>
  EPLC_INLINE bool pack(At count, KeyAt key, Slot* slots) const {
    std::uint32_t all_misses = 0;
    EPLC_VECTOR_LOOP
    for (At i = 0; i < count; ++i) {
      const Nullable<Key> row = key(i);
      std::uint32_t misses = 0;
      const std::uint32_t code = code_of(row.value, misses);
      slots[i] = row.present ? kOnlyGroup + code : kRejected;
      all_misses |= row.present ? misses : 0;
    }
    return all_misses == 0;
  }

  template <class KeyAt>
  EPLC_COLD Fit widen(At count, KeyAt key) {
    for (At i = 0; i < count; ++i) {
      const Nullable<Key> row = key(i);
      Range* range = ranges_;
      const auto meet = [&](const auto& field) {
        met_null_ |= !field.present;
        if (field.value < range->least) range->least = field.value;
        if (field.value > range->most) range->most = field.value;
        ++range;
      };
      if (row.present) Key::fields(meet, row.value);
    }
    return Fit::again;
  }

  template <class KeyAt>
  EPLC_APART Fit look_up(Env& env, At count, KeyAt key, Slot* __restrict slots) {
    for (At i = 0; i < count; ++i) {
      const Nullable<Key> row = key(i);
      slots[i] = kRejected;
      if (!row.present) continue;
      const Slot slot = named_.find_or_add(env, row.value);
      if (slot == kNoSlot) return Fit::never;
      slots[i] = kOnlyGroup + slot;
    }
    return Fit::fits;
  }

  bool packed_ = kPackable;
  bool met_null_ = false;
  int bits_ = 0;
  Range ranges_[kPackable ? Integers + 1 : 1];
  Map<Key, Unit, kGrowing> named_;
};

}  // namespace eplc::core
