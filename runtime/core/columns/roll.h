#pragma once

#include <cstdint>

#include "runtime/core/columns/step.h"

namespace eplc::core {

/// The groups that have rows, in the order in which `Groups` would have them: by when they last came to have any.
class Roll {
 public:
  bool open(Env& env, const Demand& demand) {
    if (size_ > (2 * demand.counted) + (4 * kChunkRows)) prune();
    return newest_.extend(env, demand.slots) && entries_.reserve(env, size_ + kChunkRows + 1);
  }

  template <class AnyStep>
  struct Cursor {
    Roll& roll;
    const AnyStep& step;
    std::int64_t* newest;
    Slot* end;
    std::int64_t first;
    std::int64_t oldest;

    EPLC_INLINE void enter(Slot slot, At i) {
      if constexpr (AnyStep::kReach == Reach::pane) {
        if (!EPLC_UNLIKELY(newest[slot] < oldest)) return;
        *end++ = slot;
      } else {
        *end = slot;
        end += newest[slot] < first + step.oldest_with(i) ? 1 : 0;
      }
      newest[slot] = first + i;
    }
    EPLC_INLINE void close() const {
      roll.size_ = static_cast<std::uint32_t>(end - &roll.entries_[0]);
      if (AnyStep::kReach != Reach::pane) roll.oldest_ = first + step.kept;
      roll.next_ = first + step.count;
    }
  };

  template <class AnyStep>
  EPLC_INLINE Cursor<AnyStep> cursor(const AnyStep& step) {
    return {*this, step, &newest_[0], &entries_[0] + size_, next_, oldest_};
  }

  /// Calls `visit(slot)` for each.
  template <class Visit>
  void each(Visit&& visit) {
    prune();
    for (std::uint32_t n = 0; n < size_; ++n) visit(entries_[n]);
  }

  /// Whether the group has had a row since the last `tick`.
  bool fed(Slot slot) const { return slot < newest_.size() && newest_[slot] >= fed_from_; }
  void tick() { fed_from_ = next_; }

  /// All rows so far have left.
  void forget() {
    oldest_ = next_;
    size_ = 0;
  }

  /// To put the same groups in another order, `unlist` them and `list` each.
  void unlist() {
    size_ = 0;
    fed_from_ = kFirstRow;
  }
  void list(Slot slot, bool is_fed) {
    entries_[size_++] = slot;
    if (!is_fed && newest_[slot] >= fed_from_) fed_from_ = newest_[slot] + 1;
  }

  void restart(Env& env) {
    newest_.truncate(env);
    forget();
  }

  template <class F>
  void parts(F&& f) {
    f(newest_, entries_);
  }

 private:
  /// Rows are numbered from here, so that row 0 has left every window.
  static constexpr std::int64_t kFirstRow = std::int64_t{1} << 32;

  /// Keeps the last entry of each group that has rows. A negative row number marks the groups that have been met.
  EPLC_APART void prune() {
    std::uint32_t kept = size_;
    for (std::uint32_t n = size_; n-- > 0;) {
      const Slot slot = entries_[n];
      if (slot == kRejected || newest_[slot] < oldest_) continue;
      newest_[slot] = -newest_[slot];
      entries_[--kept] = slot;
    }
    size_ -= kept;
    for (std::uint32_t n = 0; n < size_; ++n) {
      const Slot slot = entries_[n] = entries_[kept + n];
      newest_[slot] = -newest_[slot];
    }
  }

  /// For each group, the number of its newest row; in a pane, of any.
  Vec<std::int64_t, kGrowing> newest_;
  /// A group for each time that one came to have rows.
  Buffer<Slot, kGrowing> entries_;
  std::uint32_t size_ = 0;
  std::int64_t next_ = kFirstRow;
  std::int64_t oldest_ = kFirstRow;
  std::int64_t fed_from_ = kFirstRow;
};

}  // namespace eplc::core
