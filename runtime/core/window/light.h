#pragma once

#include <cstdint>

#include "runtime/core/storage/map.h"
#include "runtime/core/storage/ring.h"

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

}  // namespace eplc::core
