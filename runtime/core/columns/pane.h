#pragma once

#include "runtime/core/columns/aggregate.h"

namespace eplc::core {

/// Stands in front of an aggregate whose rows neither leave nor cause results, as under a batch window. It gathers
/// chunks, and adds each group's total to the aggregate before anything else can look there.
template <class Plan>
class PaneColumns {
 public:
  /// Whether it has taken the picked rows of the chunk. If so, it is `ahead` until `end_chunk`.
  template <class Groups, class Selection, class RowAt>
  EPLC_INLINE bool take(Env& env, Groups& groups, const Chunk& chunk, const Selection& picked, RowAt row) {
    resting_ -= resting_ > 0 ? chunk.count : 0;
    if (chunk.count < kFewestRows || resting_ > 0) return false;
    if (columns_.counted() + kChunkRows > kMostRows) hand_back(env, groups);
    const auto picked_row = [&](At n) EPLC_INLINE_LAMBDA { return row(picked[n]).value; };
    Fit fit = columns_.load(env, picked.count, picked_row, nullptr) ? columns_.prepare(env) : Fit::never;
    if (EPLC_UNLIKELY(fit != Fit::fits)) fit = adapt(env, groups, fit);
    if (fit == Fit::fits) columns_.add_chunk(chunk.ahead);
    return ahead_ = fit == Fit::fits;
  }

  bool ahead() const { return ahead_; }
  void end_chunk() { ahead_ = false; }

  template <class Groups>
  EPLC_INLINE void hand_back(Env& env, Groups& groups) {
    if (EPLC_UNLIKELY(columns_.counted() > 0)) add_to(env, groups);
  }

  void clear(Env& env) { dispose(env, columns_); }

 private:
  /// More would leave the sums fewer bits for their values.
  static constexpr At kMostRows = 1 << 16;
  static constexpr At kRestRows = 8 * kChunkRows;

  template <class Groups>
  EPLC_APART void add_to(Env& env, Groups& groups) {
    At added = 0;
    columns_.roll().each([&](Slot slot) {
      ++added;
      const Slot group = groups.receive(env, columns_.keys().key(slot));
      if (group == kNoSlot) return;
      groups.feed(group);
      columns_.add_to(env, slot, groups[group]);
    });
    // Groups of a row or two are only looked up twice here.
    if (added > kChunkRows && 2 * added > columns_.counted()) resting_ = 16 * columns_.counted();
    columns_.end_pane();
  }

  template <class Groups>
  EPLC_COLD Fit adapt(Env& env, Groups& groups, Fit fit) {
    hand_back(env, groups);
    while (fit == Fit::again) fit = columns_.restart(env) ? columns_.prepare(env) : Fit::never;
    if (fit == Fit::never) {
      reset(env, columns_);
      resting_ = kRestRows;
    }
    return fit;
  }

  ColumnAggregate<Plan> columns_;
  /// Events that go by before it tries again.
  At resting_ = 0;
  bool ahead_ = false;
};

}  // namespace eplc::core
