#pragma once

#include <cstdint>

#include "runtime/core/window/retention.h"

// `#expr` and `#expr_batch`: the policies that ask a condition about the rows they hold.
namespace eplc::core {

/// What the condition may know, beside its aggregates.
struct Extent {
  Slot oldest;
  Slot newest;
  Long oldest_time;
  Long newest_time;
  Int count;
  /// The rows that this one has pushed out so far.
  Int expired;
};

/// `Tallies` are the condition's accumulators: `apply(env, change, values)` takes what one row gives them.
template <class Values, class Tallies>
class Judged {
 public:
  /// It refers to `condition(tallies, extent)`, which must outlive it.
  class Rule {
   public:
    Rule() = default;
    template <class Condition>
    Rule(const Values& of_row, const Condition& condition)
        : values(of_row), condition_(&condition), test_([](const void* erased, Tallies& tallies, const Extent& extent) {
            return (*static_cast<const Condition*>(erased))(tallies, extent);
          }) {}

    bool holds(Tallies& tallies, const Extent& extent) const { return test_(condition_, tallies, extent); }

    Values values;

   private:
    const void* condition_ = nullptr;
    bool (*test_)(const void*, Tallies&, const Extent&) = nullptr;
  };

  struct PerRow : LinksWith<bool> {
    Values values;
    Time arrival = 0;
    template <class F>
    void parts(F&& f) {
      f(older, newer, value, values, arrival);
    }
  };

 protected:
  template <class Seat>
  void count_in(Seat seat, Slot slot, const Rule& rule) {
    seat[slot].arrival = seat.env.now;
    replace_row(seat.env, seat[slot].values, rule.values);
    tallies_.apply(seat.env, Change::insert, seat[slot].values);
  }
  template <class Seat>
  void count_out(Seat seat, Slot slot) {
    tallies_.apply(seat.env, Change::remove, seat[slot].values);
  }
  template <class Seat>
  bool holds(Seat seat, const Chain& rows, const Rule& rule, std::int32_t expired) {
    return rule.holds(tallies_, {rows.oldest, rows.newest, seat[rows.oldest].arrival, seat[rows.newest].arrival,
                                 static_cast<std::int32_t>(rows.size), expired});
  }

  Tallies tallies_;
};

/// After each new row, the oldest rows leave until the condition holds.
template <class Values, class Tallies>
class KeepWhile : public KeepAll, public Judged<Values, Tallies> {
 public:
  using typename Judged<Values, Tallies>::Rule;
  using typename Judged<Values, Tallies>::PerRow;

  template <class Seat>
  void admit(Seat seat, Slot slot, const Rule& rule) {
    KeepAll::admit(seat, slot, rule);
    this->count_in(seat, slot, rule);
    for (int expired = 0; rows_.size > 0 && !this->holds(seat, rows_, rule, expired); ++expired)
      seat.evict(rows_.oldest);
  }
  template <class Seat>
  void forget(Seat seat, Slot slot) {
    KeepAll::forget(seat, slot);
    this->count_out(seat, slot);
  }

  template <class F>
  void parts(F&& f) {
    f(rows_, this->tallies_);
  }
};

/// A batch ends when the condition holds: `WithRow` after the row that made it so, and otherwise before it.
template <class Values, class Tallies, bool WithRow>
class KeepBatchUntil : public Batches, public Judged<Values, Tallies> {
 public:
  using typename Judged<Values, Tallies>::Rule;
  using typename Judged<Values, Tallies>::PerRow;

  template <class Seat>
  void admit(Seat seat, Slot slot, const Rule& rule) {
    hold(seat, slot);
    this->count_in(seat, slot, rule);
    if (!this->holds(seat, open_, rule, 0)) return;
    if (WithRow) return drain(seat);
    forget(seat, slot);
    drain(seat);
    hold(seat, slot);
    this->count_in(seat, slot, rule);
  }
  template <class Seat>
  void forget(Seat seat, Slot slot) {
    if (seat[slot].value) this->count_out(seat, slot);
    Batches::forget(seat, slot);
  }
  template <class Seat>
  void drain(Seat seat) {
    if (open_.size == 0) return;
    reset(seat.env, this->tallies_);
    release(seat);
  }

  template <class F>
  void parts(F&& f) {
    f(rows_, open_, this->tallies_);
  }
};

}  // namespace eplc::core
