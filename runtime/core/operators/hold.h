#pragma once

#include <cstdint>

#include "runtime/core/storage/map.h"

// The operators that keep rows back and release them together, by `emit(change, row)`.
namespace eplc::core {

/// Every row, in order.
template <class Row, std::uint32_t Capacity>
class HoldAll {
 public:
  void add(Env& env, Change change, Row row) {
    if (keep_row(env, row)) rows_.push(env, {row, change});
  }

  template <class Emit>
  void release(Env& env, Emit&& emit) {
    for (const Changed<Row>& held : rows_) emit(held.change, held.row);
    rows_.truncate(env);
  }

  template <class F>
  void parts(F&& f) {
    f(rows_);
  }

 private:
  Vec<Changed<Row>, Capacity> rows_;
};

struct HoldRule {
  /// Which removed row stands for an interval.
  bool first_removed = false;
  /// Whether keys that had rows, and keys that had none, are released.
  bool busy = true;
  bool idle = false;
  /// Whether a removal has its key's last row repeated, by `echo`.
  bool echo = false;
};

/// For each key, one inserted and one removed row.
template <class Row, class Key, std::uint32_t Capacity>
class HoldLast {
 public:
  void add(Env& env, Change change, const Row& row, const Key& key, HoldRule rule) {
    const Slot slot = keys_.find_or_add(env, key);
    if (slot == kNoSlot) return;
    Rows& rows = keys_[slot];
    if (change == Change::insert) {
      rows.known = rows.has_inserted = replace_row(env, rows.inserted, row);
    } else if (!rule.busy) {
      if (rule.echo && !rows.echo_due) rows.has_inserted = rows.echo_due = rows.known && echoes_.push(env, slot);
    } else if (!rows.has_removed || !rule.first_removed) {
      rows.has_removed = replace_row(env, rows.removed, row);
    }
  }

  /// Ends a delivery: calls `repeat(row)` for each key that it removed rows of.
  template <class Repeat>
  void echo(Env& env, Repeat&& repeat) {
    for (const Slot slot : echoes_) {
      keys_[slot].echo_due = false;
      repeat(keys_[slot].inserted);
    }
    echoes_.truncate(env);
  }

  template <class Emit>
  void release(Env& env, HoldRule rule, Emit&& emit) {
    for (const Slot slot : keys_.slots()) {
      Rows& rows = keys_[slot];
      const bool repeated = rule.idle && rows.known && !rows.has_inserted;
      if (repeated || (rule.busy && rows.has_inserted)) emit(Change::insert, rows.inserted);
      if (repeated && rule.first_removed) emit(Change::remove, rows.inserted);
      if (rule.busy && rows.has_removed) emit(Change::remove, rows.removed);
      rows.has_inserted = rows.has_removed = false;
      if (!rule.idle) keys_.remove(env, slot);
    }
  }

  template <class F>
  void parts(F&& f) {
    f(keys_, echoes_);
  }

 private:
  struct Rows {
    Row inserted;
    Row removed;
    bool has_inserted = false;
    bool has_removed = false;
    bool known = false;
    bool echo_due = false;
    template <class F>
    void parts(F&& f) {
      f(inserted, removed, has_inserted, has_removed, known);
    }
  };

  Keyed<Key, Rows, Capacity> keys_;
  Vec<Slot, Capacity> echoes_;
};

/// The rows that have been inserted and not removed, told apart by `Id`.
template <class Row, class Id, std::uint32_t Capacity>
class Snapshot {
 public:
  void apply(Env& env, Change change, const Row& row, const Id& id) {
    const Slot slot = change == Change::insert ? rows_.find_or_add(env, id) : rows_.find(id);
    if (slot == kNoSlot) return;
    if (change == Change::remove || !replace_row(env, rows_[slot], row)) rows_.remove(env, slot);
  }

  template <class Emit>
  void show(Emit&& emit) const {
    for (const Slot slot : rows_.slots()) emit(Change::insert, rows_[slot]);
  }

  template <class F>
  void parts(F&& f) {
    f(rows_);
  }

 private:
  Map<Id, Row, Capacity> rows_;
};

}  // namespace eplc::core
