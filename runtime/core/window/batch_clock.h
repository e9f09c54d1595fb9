#pragma once

#include <cstdint>

#include "runtime/core/env.h"
#include "runtime/core/row.h"

namespace eplc::core {

/// What ends a batch; null where the window has no such parameter.
struct BatchRule {
  Long size;
  Long period;
  /// With one, the rows' own time ends batches, and the clock does not.
  Long timestamp;
  Long reference;
  bool force_update = false;
  bool start_eager = false;
};

/// The first point after `time` on the grid that passes through `anchor`.
inline Time next_on_grid(Time time, Time anchor, std::int64_t period) {
  if (period <= 0) period = 1;
  const std::int64_t past = ((time % period) - (anchor % period)) % period;
  return Env::after(time, past < 0 ? -past : period - past);
}

/// Tells when the batches of one window end. It holds no row, so it is also the whole of a window whose rows pass
/// straight on to an aggregate.
class BatchClock {
 public:
  /// Starts the timer before any row, for `START_EAGER`.
  void start(Env& env, const BatchRule& rule) {
    period_ = rule.period.value;
    forced_ = rule.force_update || rule.start_eager;
    on_grid_ = !rule.size.present;
    if (anchor_ == kNever) anchor_ = rule.reference.present ? rule.reference.value : env.now;
    arm(env);
  }

  EPLC_INLINE bool is_within(Long timestamp) const {
    return timestamp.present && anchor_ != kNever && timestamp.value < boundary_;
  }

  /// How many rows there are up to the next that starts the timer or ends the batch. All but that may `count_many`.
  std::int64_t room(Long size, bool timed) const {
    return timed && due_ == kNever ? 1 : size.present ? size.value - rows_ : INT64_MAX;
  }
  void count_many(std::int64_t rows) { rows_ += rows; }

  /// Whether the row's own time lies beyond the open batch, which then ends without it.
  EPLC_INLINE bool ends_before(const BatchRule& rule) {
    if (!rule.timestamp.present || is_within(rule.timestamp)) return false;
    const bool first = anchor_ == kNever;
    if (first) anchor_ = rule.reference.present ? rule.reference.value : rule.timestamp.value;
    boundary_ = next_on_grid(rule.timestamp.value, anchor_, rule.period.value);
    return !first;
  }

  /// Counts a row in, and tells whether that ends the batch.
  EPLC_INLINE bool add(Env& env, const BatchRule& rule) {
    if (rule.period.present && !rule.timestamp.present && EPLC_UNLIKELY(due_ == kNever)) start(env, rule);
    return ++rows_ >= rule.size.value && rule.size.present;
  }

  /// Ends the batch. The timer runs on until two batches in a row are empty.
  End close(Env& env) {
    const bool busy = rows_ > 0 || had_rows_ || forced_;
    had_rows_ = rows_ > 0;
    rows_ = 0;
    if (due_ != kNever && busy) {
      arm(env);
    } else {
      due_ = kNever;
    }
    return forced_ ? End::forced : End::delivery;
  }

  /// A row of the open batch was taken out by something else.
  void withdraw() { --rows_; }

  Time deadline() const { return due_; }
  bool waiting() const { return rows_ > 0; }
  Time closing() const { return waiting() ? due_ : kNever; }
  /// Whether a fresh clock would do the same from here on.
  bool idle() const { return rows_ == 0 && anchor_ == kNever; }

  template <class F>
  void parts(F&& f) {
    f(anchor_, due_, boundary_, period_, rows_, had_rows_, forced_, on_grid_);
  }

 private:
  void arm(Env& env) {
    due_ = next_on_grid(env.now, on_grid_ ? anchor_ : env.now, period_);
    env.wake_at(due_);
  }

  Time anchor_ = kNever;
  Time due_ = kNever;
  Time boundary_ = 0;
  std::int64_t period_ = 0;
  std::int64_t rows_ = 0;
  bool had_rows_ = false;
  bool forced_ = false;
  bool on_grid_ = false;
};

}  // namespace eplc::core
