#pragma once

#include <cstdint>

#include "runtime/core/storage/map.h"
#include "runtime/core/storage/ring.h"
#include "runtime/core/storage/sort.h"
#include "runtime/core/window/batch_clock.h"

// Common windows that stand alone and that nothing searches, without what a `Window` needs to combine policies. Each
// is saved as the `Window` that it stands for. `push` calls `emit(change, row, serial)` for the rows that leave, and
// then for the new one; `each` calls `visit(row, serial)`.
namespace eplc::core {

template <class Row>
struct Numbered {
  Row row;
  std::int64_t serial = 0;
  template <class F>
  void parts(F&& f) {
    f(row);
  }
};

/// `#ext_timed`.
template <class Row>
class OwnTimeWindow {
 public:
  template <class Emit>
  EPLC_INLINE void push(Env& env, Row row, std::int64_t serial, Long period, Long timestamp, Emit&& emit) {
    if (EPLC_UNLIKELY(!timestamp.present)) return env.lose(EPLC_LOSS_BAD_ARGUMENT);
    if (!keep_row(env, row)) return;
    while (!rows_.empty() && rows_.front().expiry <= timestamp.value) {
      emit(Change::remove, rows_.front().row, rows_.front().serial);
      rows_.pop_front(env);
    }
    if (rows_.push(env, {{row, serial}, Env::after(timestamp.value, period.value)})) emit(Change::insert, row, serial);
  }

  // For `SlidingColumns`, which borrows the rows.
  std::uint32_t size() const { return rows_.size(); }
  const Row& row(std::uint32_t n) const { return rows_[n].row; }
  Time expiry(std::uint32_t n) const { return rows_[n].expiry; }
  bool adopt(Env& env, Row row, Time expiry) { return keep_row(env, row) && rows_.push(env, {{row}, expiry}); }

  template <class Visit>
  void each(Visit&& visit) const {
    for (std::uint32_t i = 0; i < rows_.size(); ++i) visit(rows_[i].row, rows_[i].serial);
  }
  void clear(Env& env) { rows_.clear(env); }

 private:
  struct Held : Numbered<Row> {
    Time expiry = 0;
  };
  Ring<Held, kGrowing> rows_;
};

/// `#groupwin(key)#length(size)`.
template <class Row, class Key>
class KeyedLengthWindow {
 public:
  template <class Emit>
  EPLC_INLINE void push(Env& env, Row row, std::int64_t serial, const Key& key, Long size, Emit&& emit) {
    const Slot slot = groups_.find_or_add(env, key);
    if (slot == kNoSlot || !keep_row(env, row)) return;
    Ring<Numbered<Row>, kGrowing>& rows = groups_[slot];
    if (rows.size() >= size.value) {
      emit(Change::remove, rows.front().row, rows.front().serial);
      rows.pop_front(env);
    }
    if (rows.push(env, {row, serial})) emit(Change::insert, row, serial);
  }

  template <class Visit>
  void each(Visit&& visit) const {
    for (const Slot slot : groups_.slots()) {
      for (std::uint32_t i = 0; i < groups_[slot].size(); ++i) visit(groups_[slot][i].row, groups_[slot][i].serial);
    }
  }
  void clear(Env& env) { dispose(env, groups_); }

 private:
  Map<Key, Ring<Numbered<Row>, kGrowing>, kGrowing> groups_;
};

/// `#unique(key)`.
template <class Row, class Key>
class UniqueWindow {
 public:
  template <class Emit>
  EPLC_INLINE void push(Env& env, Row row, std::int64_t serial, const Key& key, Emit&& emit) {
    if (!keep_row(env, row)) return;
    const std::uint32_t keys = rows_.size();
    const Slot slot = rows_.find_or_add(env, key);
    if (slot == kNoSlot) return release_row(env, row);
    Numbered<Row>& held = rows_[slot];
    if (rows_.size() == keys) emit(Change::remove, held.row, held.serial);
    release_row(env, held.row);
    held = {row, serial};
    emit(Change::insert, row, serial);
  }

  template <class Visit>
  void each(Visit&& visit) const {
    for (const Slot slot : rows_.slots()) visit(rows_[slot].row, rows_[slot].serial);
  }
  void clear(Env& env) { dispose(env, rows_); }

 private:
  Map<Key, Numbered<Row>, kGrowing> rows_;
};

/// `#sort(size, order)`, as a heap with the next row to leave on top. A row that is beyond it leaves as it comes.
template <class Row, class Order, std::uint64_t Descending>
class SortWindow {
 public:
  template <class Emit>
  EPLC_INLINE void push(Env& env, const Row& row, std::int64_t serial, Long size, const Order& order, Emit&& emit) {
    const bool full = rows_.size() >= size.value;
    const bool passes = full && compare_rows(order, rows_[0].order, Descending) > 0;
    if (full && !passes) emit(Change::remove, rows_[0].row, rows_[0].serial);
    if (!passes && !hold(env, {{copy_row(row), serial}, copy_row(order)}, full)) return;
    emit(Change::insert, row, serial);
    if (passes) emit(Change::remove, row, serial);
  }

  /// Oldest first. That undoes the heap, so only `clear` may follow.
  template <class Visit>
  void each(Visit&& visit) {
    heap_sort(rows_.begin(), rows_.size(), [](const Held& a, const Held& b) { return a.serial < b.serial; });
    for (const Held& held : rows_) visit(held.row, held.serial);
  }
  void clear(Env& env) { rows_.clear(env); }

 private:
  struct Held : Numbered<Row> {
    Order order;
    template <class F>
    void parts(F&& f) {
      f(this->row, order);
    }
  };

  /// Of the rows that tie, the oldest leaves first.
  struct StaysLonger {
    bool operator()(const Held& a, const Held& b) const {
      const int order = compare_rows(a.order, b.order, Descending);
      return order != 0 ? order < 0 : a.serial > b.serial;
    }
  };

  EPLC_APART bool hold(Env& env, Held held, bool instead_of_top) {
    if (instead_of_top) drop_top(env);
    if (!keep_row(env, held.row)) return false;
    if (!keep_row(env, held.order)) {
      release_row(env, held.row);
      return false;
    }
    if (!rows_.push(env, held)) return false;
    sift_up(rows_.begin(), rows_.size(), StaysLonger());
    return true;
  }

  void drop_top(Env& env) {
    const std::uint32_t last = rows_.size() - 1;
    const Held top = rows_[0];
    sift_down(rows_.begin(), last, 0, rows_[last], StaysLonger());
    rows_[last] = top;
    rows_.truncate(env, last);
  }

  Vec<Held, kGrowing> rows_;
};

/// A batch window without groups: the batch that was released last and then the open one, in one ring.
template <class Row>
class BatchWindow : public BatchClock {
 public:
  /// Whether the row ends the batch.
  EPLC_INLINE bool hold(Env& env, const Row& row, std::int64_t serial, const BatchRule& rule) {
    return store(env, row, serial) && add(env, rule);
  }

  /// Ends the batch, and delivers it as a `Window` does.
  template <class Emit, class Finish>
  EPLC_INLINE void release(Env& env, Emit&& emit, Finish&& finish) {
    const End end = close(env);
    if (rows_.empty() && end != End::forced) return;
    for (std::uint32_t left = released_; left > 0; --left) {
      emit(Change::remove, rows_.front().row, rows_.front().serial);
      rows_.pop_front(env);
    }
    released_ = rows_.size();
    for (std::uint32_t i = 0; i < released_; ++i) emit(Change::insert, rows_[i].row, rows_[i].serial);
    finish(end);
  }

  template <class General>
  void hand_back(Env& env, General& general) {
    // Under the empty rule no batch ends before `drain`, and `start` only sets the timer.
    for (std::uint32_t i = 0; i < rows_.size(); ++i) {
      general.adopt(env, rows_[i].serial, [&] {
        general.add(env, rows_[i].row, {}, BatchRule{});
        if (i + 1 == released_) general.drain(env, [] {});
      });
    }
    general.lone_policy().clock() = *this;
    general.start(env, BatchRule{});
    reset(env, *this);
  }

  template <class General>
  void take_over(Env& env, General& general) {
    static_cast<BatchClock&>(*this) = general.lone_policy().clock();
    released_ = general.lone_policy().size();
    general.give_up(env, [&](const Row& row, std::int64_t serial) { store(env, row, serial); });
    if (released_ > rows_.size()) released_ = rows_.size();
    env.wake_at(env.due(*this));
  }

  void clear(Env& env) { rows_.clear(env); }

 private:
  EPLC_INLINE bool store(Env& env, const Row& original, std::int64_t serial) {
    Row row = copy_row(original);
    return keep_row(env, row) && rows_.push(env, {row, serial});
  }

  Ring<Numbered<Row>, kGrowing> rows_;
  std::uint32_t released_ = 0;
};

}  // namespace eplc::core
