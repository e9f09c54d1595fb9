#pragma once

#include "runtime/core/columns/aggregate.h"

namespace eplc::core {

/// Stands in for a length or time window and its aggregate for as long as events come in batches. It takes over the
/// window's rows, and hands them back when an event comes alone, when state is saved, or when values do not fit.
/// Then it rests for several windows' worth of events, so that changing hands costs little for each.
template <class Plan>
class SlidingColumns {
 public:
  /// Whether it has taken the picked rows of the chunk. If so, it is `ahead` until `end_chunk`; and where they have
  /// results, the caller is to `add_chunk`.
  template <class Window, class Groups, class Selection, class RowAt>
  EPLC_INLINE bool take(Env& env, Window& window, Groups& groups, const Chunk& chunk, const Selection& picked,
                        RowAt row) {
    const auto picked_row = [&](At n) EPLC_INLINE_LAMBDA { return row(picked[n]).value; };
    const auto time = [&, times = chunk.times](At n)
                          EPLC_INLINE_LAMBDA { return Plan::time(picked_row(n), times[picked[n]]); };
    const auto expiry = [&](At n) EPLC_INLINE_LAMBDA { return time(n).value + Plan::kSize; };
    if (!in_charge_ && !take_over(env, window, groups, chunk)) return false;
    const bool loaded =
        (!kTimed || all_expire(picked.count, time)) && columns_.load(env, picked.count, picked_row, expiry);
    const Fit fit = loaded ? columns_.prepare(env) : Fit::never;
    if (EPLC_UNLIKELY(fit != Fit::fits) && !adapt(env, groups, fit)) {
      hand_back(env, window, groups);
      return false;
    }
    if constexpr (kTicks) {
      columns_.add_chunk(chunk.ahead);
      if (!kKeyed && columns_.roll().fed(kOnlyGroup)) groups.feed(0);
      credit_ += picked.count;
    }
    return ahead_ = true;
  }

  bool in_charge() const { return in_charge_; }
  bool ahead() const { return ahead_; }
  void end_chunk() { ahead_ = false; }
  ColumnAggregate<Plan>* operator->() { return &columns_; }

  /// Rows that have expired since the last chunk go back too, and the window must let them go.
  template <class Window, class Groups>
  EPLC_COLD void hand_back(Env& env, Window& window, Groups& groups) {
    if (!order_lent_) lend_order(env, groups);
    columns_.each_held([&](const auto& row, Time expiry) {
      const auto input = Plan::admit(row);
      if (!window.adopt(env, row, expiry) || !input.present) return;
      const Slot group = groups.count(env, Change::insert, Plan::key(input.value));
      if (group != kNoSlot) columns_.add_row_to(env, input.value, groups[group]);
    });
    rest(env, columns_.counted());
  }

  /// Lets the rows go whose time is up, and tells whether there were any.
  bool expire(Env& env) { return kTimed && in_charge_ && !env.draining && columns_.expire(env, env.now); }

  /// Fills `groups` for one tick: all that have rows, or only those that have been fed.
  template <class Groups>
  EPLC_APART void lend(Env& env, Groups& groups, bool all) {
    expire(env);
    columns_.roll().each([&](Slot slot) {
      if (kKeyed && !all && !columns_.roll().fed(slot)) return;
      const Slot group = groups.receive(env, columns_.keys().key(slot));
      if (group == kNoSlot) return;
      if (kKeyed) groups.feed(group);
      columns_.add_to(env, slot, groups[group]);
      --credit_;
    });
    columns_.roll().tick();
  }

  /// Ends the tick. Tells whether the slides have enough rows for their groups to be worth lending.
  template <class Groups>
  bool take_back(Env& env, Groups& groups) {
    groups.forget_rows(env);
    credit_ = earliest(credit_ - kFewestRows, kMostCredit + columns_.counted());
    return credit_ > 0;
  }

  void clear(Env& env) { dispose(env, columns_); }

 private:
  static constexpr bool kTimed = Plan::kReach == Reach::time;
  static constexpr bool kTicks = Plan::kReads == Reads::nothing;
  static constexpr bool kKeyed = !std::is_same_v<typename Plan::Key, Unit>;
  static constexpr At kMostCredit = 4 * kChunkRows;

  template <class TimeAt>
  EPLC_INLINE static bool all_expire(At count, TimeAt time) {
    std::uint64_t never = 0;
    EPLC_VECTOR_LOOP
    for (At n = 0; n < count; ++n) never |= time(n).present && time(n).value < kNever - Plan::kSize ? 0 : 1;
    return never == 0;
  }

  template <class Window, class Groups>
  EPLC_COLD bool take_over(Env& env, Window& window, Groups& groups, const Chunk& chunk) {
    resting_ -= resting_ > 0 ? chunk.count : 0;
    if (resting_ > 0 || chunk.remaining < kFewestRows) return false;
    const At rows = window.size();
    // The last chunk is empty, so that all rows lie before it.
    for (At from = 0, count = 1; count > 0; from += count) {
      count = earliest(rows - from, kChunkRows);
      const auto row = [&](At n) { return window.row(from + n); };
      const auto expiry = [&](At n) { return window.expiry(from + n); };
      if (!columns_.load(env, count, row, expiry)) return rest(env, rows);
      columns_.hold_chunk();
    }
    if (!columns_.restart(env)) return rest(env, rows);
    take_order(env, groups);
    reset(env, window);
    credit_ = kMostCredit + rows;
    return in_charge_ = true;
  }

  /// If it gives false, the groups are in no state for anything but `hand_back`.
  template <class Groups>
  EPLC_COLD bool adapt(Env& env, Groups& groups, Fit fit) {
    while (fit == Fit::again) {
      lend_order(env, groups);
      if (!columns_.restart(env)) return false;
      take_order(env, groups);
      fit = columns_.prepare(env);
    }
    return fit == Fit::fits;
  }

  /// The order of the groups, which only a tick shows, waits in `groups` while they have no numbers here.
  template <class Groups>
  void lend_order(Env& env, Groups& groups) {
    order_lent_ = true;
    if constexpr (kTicks && kKeyed) {
      columns_.roll().each(
          [&](Slot slot) { groups.reserve(env, columns_.keys().key(slot), columns_.roll().fed(slot)); });
    }
  }

  template <class Groups>
  void take_order(Env& env, Groups& groups) {
    if constexpr (kTicks && kKeyed) {
      columns_.roll().unlist();
      for (const Slot group : groups.slots())
        columns_.roll().list(columns_.keys().find(groups.key(group)), groups.take_fed(group));
    } else {
      columns_.roll().tick();
    }
    groups.forget_rows(env);
    order_lent_ = false;
  }

  bool rest(Env& env, At rows) {
    reset(env, columns_);
    resting_ = (4 * rows) + kChunkRows;
    return in_charge_ = false;
  }

  ColumnAggregate<Plan> columns_;
  /// Events that go by before it tries again.
  At resting_ = 0;
  /// Rows taken, less what the ticks have cost. One quiet slide does not use it up.
  At credit_ = 0;
  bool in_charge_ = false;
  bool order_lent_ = false;
  bool ahead_ = false;
};

/// The results of a chunk, which wait for their events to be pushed.
template <class Row>
class Readings {
 public:
  /// Where the next chunk's go, in order.
  Nullable<Row>* refill() {
    next_ = 0;
    return rows_;
  }
  const Nullable<Row>& next() { return rows_[next_++]; }
  static void clear(Env& /*env*/) {}

 private:
  Nullable<Row> rows_[kChunkRows];
  At next_ = 0;
};

}  // namespace eplc::core
