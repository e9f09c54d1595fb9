#pragma once

#include <cstdint>

#include "runtime/core/storage/map.h"
#include "runtime/core/storage/ring.h"

namespace eplc::core {

/// `prior`: for each key, the values of its last `Depth` rows.
template <class Key, class Values, std::uint32_t Depth, std::uint32_t Keys>
class Prior {
 public:
  /// Adds a row. `kNoSlot` if there is no room.
  EPLC_INLINE Slot push(Env& env, const Key& key, Values values) {
    const Slot slot = history_.find_or_add(env, key);
    if (slot == kNoSlot || !keep_row(env, values)) return kNoSlot;
    if (history_[slot].size() > Depth) history_[slot].pop_front(env);
    return history_[slot].push(env, values) ? slot : kNoSlot;
  }

  /// Nulls if there were not that many rows before the newest.
  EPLC_INLINE Values before(Slot slot, std::uint32_t distance) const {
    if (slot == kNoSlot || distance >= history_[slot].size()) return {};
    return history_[slot][history_[slot].size() - 1 - distance];
  }

  template <class F>
  void parts(F&& f) {
    f(history_);
  }

 private:
  static constexpr bool kGrows = Keys == kGrowing && Depth > 8;
  Keyed<Key, Ring<Values, kGrows ? kGrowing : Depth + 1>, Keys> history_;
};

}  // namespace eplc::core
