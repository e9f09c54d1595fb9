#pragma once

#include <cstdint>

#include "runtime/core/storage/map.h"

// A join gathers what one event or timer does to all its sides. Then it joins the rows that leave, against the rows
// as they were, and the rows that come, against the rows as they will be.
namespace eplc::core {

/// One side's part in a joined row.
template <class Row>
struct Partner {
  Row row;
  /// If not, `row` is the nulls of an outer join.
  bool present = false;
  /// It comes or goes in this delivery too, so an earlier side has already reported the pair.
  bool moving = false;
};

/// The rows of one side. A stored row is found again by its serial if the side `Removes`.
template <class Row, std::uint32_t Rows, std::uint32_t Delivery, bool Removes>
class JoinSide {
 public:
  const Row& operator[](Slot slot) const { return rows_[slot].row; }
  bool moving(Slot slot) const { return rows_[slot].moving; }
  auto slots() const { return rows_.slots(); }

  EPLC_INLINE void note(Env& env, Change change, Row row, std::int64_t serial) {
    if (keep_row(env, row)) pending_.push(env, {row, change, serial, kNoSlot});
  }

  /// Step 1, on every side: marks the rows that leave.
  void find_leaving() {
    for (Pending& change : pending_) {
      if (change.change == Change::remove) change.slot = find(change.serial);
      if (change.slot != kNoSlot) rows_[change.slot].moving = true;
    }
  }

  /// Step 2: visits them. Step 4: visits the rows that have come.
  template <class Visit>
  void each(Change wanted, Visit&& visit) {
    for (const Pending& change : pending_) {
      if (change.change == wanted && (wanted == Change::insert || change.slot != kNoSlot)) visit(change.row);
    }
  }

  /// Step 3: updates the rows, and tells `index(change, slot)`.
  template <class Indexes>
  void update(Env& env, Indexes&& index) {
    for (const Pending& change : pending_) {
      if (change.slot != kNoSlot) erase(env, change.slot, index);
    }
    for (Pending& change : pending_) {
      if (change.change != Change::insert) continue;
      change.slot = store(env, change.row, change.serial, index);
      if (Removes && change.slot != kNoSlot) by_serial_.add(env, change.slot, hash_of(change.serial));
    }
  }

  /// Step 5: visits and erases the rows that left as they came, as in a sort window.
  template <class Indexes, class Visit>
  void finish(Env& env, Indexes&& index, Visit&& visit) {
    for (const Pending& change : pending_) {
      if (change.change == Change::insert && change.slot != kNoSlot) rows_[change.slot].moving = false;
      if (change.change == Change::insert || change.slot != kNoSlot) continue;
      if (const Slot slot = find(change.serial); slot != kNoSlot) {
        visit(change.row);
        erase(env, slot, index);
      }
    }
    pending_.truncate(env);
  }

  // Instead of all those steps, a side that gets one row at a time can change at once. The join visits that row when it
  // settles.

  template <class Indexes>
  EPLC_INLINE void change_at_once(Env& env, Change change, const Row& row, std::int64_t serial, Indexes&& index) {
    if (change == Change::insert) {
      arrived_ = store(env, row, serial, index);
    } else if (!rows_.empty() && rows_[rows_.oldest()].serial == serial) {
      erase(env, rows_.oldest(), index);
    }
  }

  /// The row in `slot` has the same keys, so its indexes hold.
  EPLC_INLINE void replace_at_once(Env& env, Slot slot, const Row& row) {
    if (!replace_row(env, rows_[slot].row, row)) return;
    rows_[slot].moving = true;
    arrived_ = slot;
  }

  template <class Visit>
  EPLC_INLINE void visit_arrived(Visit&& visit) {
    if (arrived_ != kNoSlot) visit(rows_[arrived_].row);
  }
  EPLC_INLINE void finish_arrived() {
    if (arrived_ != kNoSlot) rows_[arrived_].moving = false;
    arrived_ = kNoSlot;
  }

  /// For a unidirectional side, which stores nothing.
  void forget(Env& env) { pending_.truncate(env); }

  template <class F>
  void parts(F&& f) {
    f(rows_, by_serial_, pending_);
  }

 private:
  struct Stored {
    Row row;
    std::int64_t serial = 0;
    bool moving = false;
    template <class F>
    void parts(F&& f) {
      f(row, serial);
    }
  };
  struct Pending {
    Row row;
    Change change = Change::insert;
    std::int64_t serial = 0;
    Slot slot = kNoSlot;
    template <class F>
    void parts(F&& f) {
      f(row, change, serial);
    }
  };

  Slot find(std::int64_t serial) const {
    for (const Slot slot : by_serial_.find(hash_of(serial))) {
      if (rows_[slot].serial == serial) return slot;
    }
    return kNoSlot;
  }

  template <class Indexes>
  EPLC_INLINE Slot store(Env& env, const Row& row, std::int64_t serial, Indexes& index) {
    const Slot slot = rows_.add(env);
    if (slot == kNoSlot) return slot;
    if (!replace_row(env, rows_[slot].row, row)) {
      rows_.remove(env, slot);
      return kNoSlot;
    }
    rows_[slot].serial = serial;
    rows_[slot].moving = true;
    index(Change::insert, slot);
    return slot;
  }

  template <class Indexes>
  EPLC_INLINE void erase(Env& env, Slot slot, Indexes& index) {
    index(Change::remove, slot);
    by_serial_.remove(slot);
    rows_.remove(env, slot);
  }

  Pool<Stored, Rows> rows_;
  Index<Removes ? Rows : 1> by_serial_;
  Vec<Pending, Delivery> pending_;
  Slot arrived_ = kNoSlot;
};

}  // namespace eplc::core
