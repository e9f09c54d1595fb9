#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/core/columns/key_slots.h"
#include "runtime/core/columns/roll.h"
#include "runtime/core/columns/sums.h"

namespace eplc::core {

/// An aggregate over a window, worked out a chunk and a column at a time. `Plan` is generated:
///
///   Row, Key                the window's row, and the aggregate's key
///   kReach, kSize, kReads  the window, with its length or period, and the results that are wanted
///   kFields                 a bit for each field of `Row` that the aggregate depends on
///   kIntegers               how many fields `Key` has if all are whole numbers, or else -1
///   kSlotted, kCountsRows   whether rows differ in their group, and whether the groups' rows must be counted
///   admit(row)              the aggregate's input, absent if a `where` rejects it
///   key(input)
///   time(row, now)          from when a time window counts the row's period
///   parts(f)                f(column accumulators...)
///   each(f)                 f(column accumulator, its namesake's member pointer, input -> argument)
template <class Plan>
class ColumnAggregate {
 public:
  using Row = typename Plan::Row;
  using Key = typename Plan::Key;
  static constexpr bool kPane = Plan::kReach == Reach::pane;
  static constexpr bool kTimed = Plan::kReach == Reach::time;

  /// Makes `row(n)` the chunk; in a time window, each leaves at `expiry(n)`. False if there is no room.
  template <class RowAt, class ExpiryAt>
  EPLC_INLINE bool load(Env& env, At count, RowAt row, ExpiryAt expiry) {
    if (!open(env)) return false;
    const auto rows = rows_.chunk();
    Time* expiries = kTimed ? expiries_.chunk() : nullptr;
    EPLC_VECTOR_LOOP
    for (At n = 0; n < count; ++n) {
      rows.set(n, row(n));
      if constexpr (kTimed) expiries[n] = expiry(n);
    }
    loaded_ = count;
    return kPane || rows_.keep_texts(env, held_, count);
  }

  /// Gets ready to add the chunk, and changes no group.
  Fit prepare(Env& env) { return prepare(env, 0, loaded_); }

  /// Adds the chunk that fits. `ahead` are addresses to prefetch meanwhile.
  void add_chunk(const std::uintptr_t* ahead) {
    commit();
    add_silently(0, loaded_, ahead);
  }

  /// The same, with `report(arrival, subject, is_news, results...)` for each group that a delivery changes: the
  /// position of the row that came, and that of a row of the group. Without `Nulls`, the caller knows that there are
  /// none.
  template <bool Nulls, class Report>
  EPLC_INLINE void add_chunk(const std::uintptr_t* ahead, Report report) {
    commit();
    play<Nulls || Plan::kReads == Reads::changes>(step_for(0, loaded_, INT64_MIN), ahead, report);
  }

  /// Holds the chunk without adding it: `restart` will.
  void hold_chunk() {
    commit();
    held_ += loaded_;
  }

  /// Works out the groups afresh from the held rows, in the layout that they need. False if there is none.
  EPLC_COLD bool restart(Env& env) {
    const At held = this->held();
    Fit fit = Fit::again;
    while (fit == Fit::again) {
      forget_groups(env);
      fit = Fit::fits;
      for (At from = -held; from < 0 && fit == Fit::fits; from += kChunkRows) {
        const At count = earliest(-from, kChunkRows);
        fit = prepare(env, from, count);
        if (fit == Fit::fits) add_silently(from, count, nullptr);
      }
    }
    held_ = held;
    return fit == Fit::fits;
  }

  /// Lets the rows go that have expired by `now`, and tells whether there were any.
  bool expire(Env& env, Time now) {
    const At held = held_;
    if (open(env) && prepare(env, 0, 0) == Fit::fits) add_silently(0, 0, nullptr, now);
    return held_ < held;
  }

  /// Calls `visit(row, expiry)` for the held rows, oldest first.
  template <class Visit>
  void each_held(Visit&& visit) {
    const auto rows = rows_.chunk();
    for (At i = committed_ - held(); i < committed_; ++i) visit(rows[i], kTimed ? expiries_.chunk()[i] : kNever);
  }

  /// Adds the rows of one group to `group`, which has the per-event accumulators. A pane forgets them.
  template <class Group>
  void add_to(Env& env, Slot slot, Group& group) {
    const Share share{slot, Plan::kCountsRows ? counts_.take(slot, kPane) : 1, kPane};
    plan_.each([&](auto& column, auto namesake, auto /*argument*/) { column.add_to(env, share, group.*namesake); });
  }

  /// Adds one input row to it.
  template <class Input, class Group>
  void add_row_to(Env& env, const Input& input, Group& group) {
    plan_.each([&](auto& /*column*/, auto namesake, auto argument) {
      (group.*namesake).apply(env, Change::insert, argument(input));
    });
  }

  /// Ends a pane whose groups have all been added elsewhere.
  void end_pane() {
    roll_.forget();
    held_ = 0;
  }

  /// Whether an argument has been null. If not, and a group's own row is read, every sum and extreme has a value.
  bool has_nulls() {
    bool nulls = false;
    plan_.each([&](auto& column, auto /*namesake*/, auto /*argument*/) { nulls |= column.has_nulls(); });
    return nulls;
  }

  /// The loaded rows, and before them the held ones.
  EPLC_INLINE auto rows() { return rows_.chunk(); }
  Roll& roll() { return roll_; }
  const auto& keys() const { return keys_; }
  /// The rows that count.
  At counted() const { return held_; }

  template <class F>
  void parts(F&& f) {
    f(plan_, rows_, expiries_, keys_, slots_, counts_, roll_);
  }

 private:
  using ChunkStep = Step<Plan::kReach, Plan::kReads, Plan::kSlotted>;
  static constexpr bool kRolls = Plan::kReads == Reads::nothing;

  At held() const { return kPane ? 0 : held_; }

  bool open(Env& env) {
    committed_ = 0;
    const bool timed = !kTimed || expiries_.open(env, held());
    return rows_.open(env, held()) && timed;
  }

  void commit() {
    rows_.commit(loaded_);
    expiries_.commit(loaded_);
    committed_ = loaded_;
  }

  void forget_groups(Env& env) {
    held_ = 0;
    keys_.restart(env);
    counts_.restart(env);
    roll_.restart(env);
    plan_.each([&](auto& column, auto /*namesake*/, auto /*argument*/) { column.restart(env); });
  }

  /// Adds `count` rows, and lets those go that have expired by then or by `now`.
  EPLC_APART void add_silently(At from, At count, const std::uintptr_t* ahead, Time now = INT64_MIN) {
    play<true>(step_for(from, count, now), ahead, nullptr);
  }

  template <bool Nulls, class Report>
  EPLC_INLINE void play(const ChunkStep step, const std::uintptr_t* ahead, Report report) {
    plan_.parts([&](auto&... columns)
                    EPLC_INLINE_LAMBDA { play_all(step, ahead, report, columns.template cursor<Nulls>(step)...); });
    slots_.commit(step.count);
    held_ = step.count - step.kept;
  }

  /// All accumulators and the report share one loop, in which each fills the time that the others wait for memory.
  template <class Report, class... Cursors>
  EPLC_INLINE void play_all(const ChunkStep& step, const std::uintptr_t* ahead, Report& report, Cursors... cursors) {
    constexpr bool kSilent = std::is_null_pointer_v<Report>;
    auto counts = Plan::kCountsRows ? counts_.cursor<Plan::kSlotted>() : Totals::Cursor<Plan::kSlotted>();
    const auto leave = [&](At i, At next) EPLC_INLINE_LAMBDA {
      const Slot slot = step.slot(i);
      if (Plan::kCountsRows) --counts[slot];
      (cursors.leave(slot, i, next), ...);
    };
    const auto enter = [&](At i) EPLC_INLINE_LAMBDA {
      const Slot slot = step.slot(i);
      if (!kSilent || ahead != nullptr) prefetch(ahead[i]);
      if (Plan::kCountsRows) ++counts[slot];
      (cursors.enter(slot, i), ...);
      return slot;
    };
    if constexpr (kRolls) {
      auto roll = roll_.cursor(step);
      step.play_silently(leave, [&](At i) EPLC_INLINE_LAMBDA { roll.enter(enter(i), i); });
      roll.close();
    } else if constexpr (kSilent) {
      step.play_silently(leave, enter);
    } else {
      step.play(leave, enter, [&](At arrival, At subject, Slot slot, bool is_news) EPLC_INLINE_LAMBDA {
        report(arrival, subject, is_news, cursors.read(slot, Plan::kCountsRows ? counts.read(slot) : 1)...);
      });
    }
    if (Plan::kCountsRows) counts.close();
    (cursors.close(), ...);
  }

  EPLC_APART Fit prepare(Env& env, At from, At count) {
    const auto input = [rows = rows_.chunk(), from](At i) EPLC_INLINE_LAMBDA { return Plan::admit(rows[from + i]); };
    Fit fit = Fit::fits;
    if constexpr (Plan::kSlotted) {
      const auto key = [input](At i)
                           EPLC_INLINE_LAMBDA { return Nullable(Plan::key(input(i).value), input(i).present); };
      fit = slots_.open(env, held()) ? keys_.assign(env, count, held_, key, slots_.chunk()) : Fit::never;
    }
    const Demand demand{count, held(), held_, keys_.size()};
    if ((Plan::kCountsRows && !counts_.open(env, demand)) || (kRolls && !roll_.open(env, demand))) return Fit::never;
    plan_.each([&](auto& column, auto /*namesake*/, auto argument) EPLC_INLINE_LAMBDA {
      using Value = decltype(argument(input(0).value));
      // What a rejected row has must not bear on the layout.
      Strip<typename std::remove_reference_t<decltype(column)>::Argument> strip(
          count, [&](At i) EPLC_INLINE_LAMBDA { return input(i).present ? argument(input(i).value) : Value(0); });
      fit = worst(fit, column.prepare(env, demand, strip));
    });
    return fit;
  }

  EPLC_INLINE ChunkStep step_for(At from, At count, Time now) {
    ChunkStep step{Plan::kSlotted ? slots_.chunk() : nullptr, count, held_, -held_, Plan::kSize, oldest_};
    if constexpr (Plan::kReach == Reach::length) {
      if (held_ + count > Plan::kSize) step.kept = count - Plan::kSize;
    } else if constexpr (kTimed) {
      const Time* expiries = expiries_.chunk() + from;
      At kept = -held_;
      for (At i = 0; i < count; ++i) {
        while (expiries[kept] <= expiries[i] - Plan::kSize) ++kept;
        oldest_[i] = static_cast<std::int32_t>(kept);
      }
      while (kept < count && expiries[kept] <= now) ++kept;
      step.kept = kept;
    }
    return step;
  }

  Plan plan_;
  RowHistory<Row, Plan::kFields> rows_;
  History<Time> expiries_;
  KeySlots<Key, Plan::kIntegers> keys_;
  History<Slot> slots_;
  Totals counts_;
  Roll roll_;
  std::int32_t oldest_[kTimed ? kChunkRows : 1];
  At held_ = 0;
  /// The rows of the chunk, and how many of them are held.
  At loaded_ = 0;
  At committed_ = 0;
};

}  // namespace eplc::core
