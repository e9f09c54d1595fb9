#pragma once

#include <cstdint>

#include "runtime/core/storage/ring.h"

// The two commonest windows, alone and without groups, as rings. Both call `emit(change, row, serial)`.
namespace eplc::core {

/// `#length(size)`. The row that leaves is delivered before the row that pushed it out.
template <class Row, std::uint32_t Capacity>
class LengthWindow {
 public:
  template <class Emit>
  EPLC_INLINE void push(Env& env, Row row, Long size, Emit&& emit) {
    if (!keep_row(env, row)) return;
    while (!rows_.empty() && rows_.size() >= size.value) {
      const std::int64_t serial = arrived_ - rows_.size();
      const Row oldest = rows_.take_front();
      emit(Change::remove, oldest, serial);
      release_row(env, oldest);
    }
    if (rows_.push(env, row)) emit(Change::insert, row, arrived_++);
  }

  // For `SlidingColumns`, which borrows the rows.
  std::uint32_t size() const { return rows_.size(); }
  const Row& row(std::uint32_t n) const { return rows_[n]; }
  static Time expiry(std::uint32_t /*n*/) { return kNever; }
  bool adopt(Env& env, Row row, Time /*expiry*/) { return keep_row(env, row) && rows_.push(env, row); }

  template <class F>
  void parts(F&& f) {
    f(rows_, arrived_);
  }

 private:
  Ring<Row, Capacity> rows_;
  std::int64_t arrived_ = 0;
};

/// `#time(period)`. When it is full it refuses the new row.
template <class Row, std::uint32_t Capacity>
class TimeWindow {
 public:
  template <class Emit>
  EPLC_INLINE void push(Env& env, Row row, Long period, Emit&& emit) {
    if (adopt(env, row, Env::after(env.now, period.value))) emit(Change::insert, row, arrived_++);
  }

  std::uint32_t size() const { return rows_.size(); }
  const Row& row(std::uint32_t n) const { return rows_[n].row; }
  Time expiry(std::uint32_t n) const { return rows_[n].expiry; }
  EPLC_INLINE bool adopt(Env& env, Row row, Time expiry) {
    if (!keep_row(env, row) || !rows_.push(env, {row, expiry})) return false;
    if (rows_.size() == 1) env.wake_at(expiry);
    return true;
  }

  template <class Emit>
  EPLC_INLINE void fire(Env& env, Emit&& emit) {
    while (deadline() <= env.now) {
      emit(Change::remove, rows_.front().row, arrived_ - rows_.size());
      rows_.pop_front(env);
    }
  }

  Time deadline() const { return rows_.empty() ? kNever : rows_.front().expiry; }

  template <class F>
  void parts(F&& f) {
    f(rows_, arrived_);
  }

 private:
  struct Held {
    Row row;
    Time expiry = 0;
    template <class F>
    void parts(F&& f) {
      f(row, expiry);
    }
  };

  Ring<Held, Capacity> rows_;
  std::int64_t arrived_ = 0;
};

}  // namespace eplc::core
