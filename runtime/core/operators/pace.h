#pragma once

#include <cstdint>

#include "runtime/core/storage/map.h"
#include "runtime/core/window/batch_clock.h"

// When output is due, and which rows wait for it.
namespace eplc::core {

/// Counts the rows between ticks, and keeps the timer of `output every` and `output at`.
class Pace {
 public:
  EPLC_INLINE void count(Change change) {
    ++since_tick_[static_cast<int>(change)];
    seen_ = true;
  }

  /// How many rows there are up to the next that starts the timer or causes a tick. All but that may `count_many`.
  std::int64_t room(Long rows, bool timed) const {
    return timed && due_ == kNever ? 1 : rows.present ? rows.value - since_tick_[0] : INT64_MAX;
  }
  void count_many(Change change, std::int64_t rows) { since_tick_[static_cast<int>(change)] += rows; }

  /// Whether the delivery that ends now had rows.
  EPLC_INLINE bool delivered(End end) {
    const bool seen = seen_ || end == End::forced;
    seen_ = false;
    return seen;
  }

  bool counted(Long rows) const { return since_tick_[0] >= rows.value || since_tick_[1] >= rows.value; }

  /// Sets the timer to the next point of a grid that begins with the first call.
  void every(Env& env, Long period) {
    if (anchor_ == kNever) anchor_ = env.now;
    at(env, next_on_grid(env.now, anchor_, period.value));
  }
  void at(Env& env, Time due) {
    due_ = due;
    env.wake_at(due);
  }

  void tick(Env& env) {
    for (int change = 0; change < 2; ++change) {
      before_[change] += since_tick_[change];
      since_tick_[change] = 0;
    }
    last_tick_ = env.now;
  }

  Long since_tick(Change change) const { return since_tick_[static_cast<int>(change)]; }
  Long total(Change change) const { return before_[static_cast<int>(change)] + since_tick(change).value; }
  Long last_tick() const { return last_tick_; }

  Time deadline() const { return due_; }
  bool waiting() const { return since_tick_[0] > 0 || since_tick_[1] > 0; }
  Time closing() const { return waiting() ? due_ : kNever; }

  template <class F>
  void parts(F&& f) {
    f(since_tick_, before_, last_tick_, anchor_, due_);
  }

 private:
  std::int64_t since_tick_[2] = {};
  std::int64_t before_[2] = {};
  Long last_tick_;
  Time anchor_ = kNever;
  Time due_ = kNever;
  bool seen_ = false;
};

/// `output after`.
class WarmUp {
 public:
  void start(Env& env) { began_ = env.now; }

  bool over(Env& env, Long period, Long count) const {
    return period.present ? env.now >= Env::after(began_, period.value) : inserted_ > count.value;
  }
  void count(Change change) { inserted_ += change == Change::insert ? 1 : 0; }

  template <class F>
  void parts(F&& f) {
    f(began_, inserted_);
  }

 private:
  Time began_ = 0;
  std::int64_t inserted_ = 0;
};

/// `output first` without groups: one delivery between ticks.
class FirstDelivery {
 public:
  bool admits() {
    passed_ |= !shut_;
    return !shut_;
  }
  void end(End end) { shut_ = passed_ = passed_ && end != End::tick; }

  template <class F>
  void parts(F&& f) {
    f(shut_, passed_);
  }

 private:
  bool shut_ = false;
  bool passed_ = false;
};

/// `output first` with groups: each key rests after a row has passed.
template <class Key, std::uint32_t Capacity>
class Throttle {
 public:
  bool admits(Env& env, Change change, const Key& key, Long period, Long count) {
    const Slot slot = keys_.find_or_add(env, key);
    if (slot == kNoSlot) return false;
    Rest& rest = keys_[slot];
    // A group's earlier results go out with its new ones.
    if (change == Change::remove && rest.delivery == delivery_) return rest.passed;
    rest.passed = rest.delivery == 0 || (period.present ? env.now >= rest.until : ++rest.rows >= count.value);
    rest.delivery = delivery_;
    if (rest.passed) rest = {Env::after(env.now, period.value), 0, delivery_, true};
    return rest.passed;
  }
  void end(End /*end*/) { ++delivery_; }

  template <class F>
  void parts(F&& f) {
    f(keys_, delivery_);
  }

 private:
  struct Rest {
    Time until = 0;
    std::int64_t rows = 0;
    std::int64_t delivery = 0;
    bool passed = false;
    template <class F>
    void parts(F&& f) {
      f(until, rows, delivery, passed);
    }
  };

  Keyed<Key, Rest, Capacity> keys_;
  std::int64_t delivery_ = 1;
};

}  // namespace eplc::core
