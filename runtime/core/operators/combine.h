#pragma once

#include <cstdint>

#include "runtime/core/aggregate/partial.h"
#include "runtime/core/operators/arrange.h"
#include "runtime/core/window/batch_clock.h"

namespace eplc::core {

/// The partial rows of the open batch, one for each key. It never loses a row: one that it cannot hold passes.
template <class Key, class Parts, std::uint32_t Capacity>
class Combiner {
 public:
  /// Whether a row that comes now can wait, in batches of `period` from `anchor` whose rows are due `lead` before
  /// their end.
  bool can_hold(Env& env, Time anchor, std::int64_t period, std::int64_t lead) {
    if (due_ != kNever) return true;
    const Time due = anchor == kNever ? env.now : next_on_grid(env.now, anchor, period) - lead;
    if (due <= env.now) return false;
    due_ = due;
    env.wake_at(due);
    return true;
  }

  /// `fold(kept)` adds the row to a copy of its key's, or gives false. Then that one goes to `emit(key, parts)`, and
  /// the new row takes its place.
  template <class Fold, class Emit>
  void add(Env& env, const Key& key, const Parts& parts, Fold&& fold, Emit&& emit) {
    const std::uint32_t before = rows_.size();
    const Slot slot = Capacity == kGrowing || before < Capacity ? rows_.find_or_add(env, key) : rows_.find(key);
    if (slot == kNoSlot) return emit(key, parts);
    Parts folded = rows_[slot];
    const bool known = rows_.size() == before;
    if (!known || !fold(folded)) {
      if (known) emit(key, rows_[slot]);
      folded = parts;
    }
    replace_row(env, rows_[slot], folded);
  }

  template <class Emit>
  void fire(Env& env, Emit&& emit) {
    due_ = kNever;
    for (const Slot slot : rows_.slots()) emit(rows_.key(slot), rows_[slot]);
    rows_.remove_all(env);
  }

  Time deadline() const { return due_; }
  Time closing() const { return due_; }
  bool waiting() const { return due_ != kNever; }

  template <class F>
  void parts(F&& f) {
    f(rows_, due_);
  }

 private:
  Map<Key, Parts, Capacity> rows_;
  Time due_ = kNever;
};

}  // namespace eplc::core
