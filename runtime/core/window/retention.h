#pragma once

#include <cstdint>

#include "runtime/core/storage/map.h"
#include "runtime/core/storage/tree.h"
#include "runtime/core/window/batch_clock.h"

// The policies of a `Window`. Each has the rows of one group by slot, and a `Rule`: its parameters for one new row.
// `admit` hands it a row and `forget` takes one back; it gives up a row itself by `seat.evict`, which calls `forget`.
namespace eplc::core {

/// A window that goes by a row's own time loses the row if that is null.
inline bool has_time(Env& env, Long time) {
  if (!time.present) env.lose(EPLC_LOSS_BAD_ARGUMENT);
  return time.present;
}

/// What most policies do.
struct Policy {
  static constexpr bool kBatches = false;
  static constexpr bool kTimed = false;
  /// Whether it loses the rows that the policies before it evict before it sees the new row.
  static constexpr bool kCountsAfterOthers = false;

  template <class Rule>
  static bool accepts(Env& /*env*/, const Rule& /*rule*/) {
    return true;
  }
  template <class Rule>
  static void start(Env& /*env*/, const Rule& /*rule*/) {}
  static Time deadline() { return kNever; }
  static Time closing() { return kNever; }
  template <class Seat>
  static void fire(Seat /*seat*/) {}
  template <class Seat>
  static void drain(Seat /*seat*/) {}
  /// Whether, without rows, it remembers nothing.
  static bool idle() { return true; }
};

/// `#keepall`, and the base of the policies that hold rows in order of arrival.
class KeepAll : public Policy {
 public:
  using Rule = Unit;
  using PerRow = Links;

  template <class Seat, class AnyRule>
  void admit(Seat seat, Slot slot, const AnyRule& /*rule*/) {
    rows_.append(slot, links(seat));
  }
  template <class Seat>
  void forget(Seat seat, Slot slot) {
    rows_.remove(slot, links(seat));
  }

  std::uint32_t size() const { return rows_.size; }
  template <class Seat>
  static Slot before(Seat seat, Slot slot, std::uint64_t n) {
    for (; slot != kNoSlot && n > 0; --n) slot = seat[slot].older;
    return slot;
  }
  template <class Seat>
  Slot from_tail(Seat seat, std::uint64_t n) const {
    Slot slot = rows_.oldest;
    for (; slot != kNoSlot && n > 0; --n) slot = seat[slot].newer;
    return slot;
  }
  template <class Seat, class Visit>
  void in_order(Seat seat, Visit&& visit) const {
    for (Slot slot = rows_.newest; slot != kNoSlot; slot = seat[slot].older) visit(slot);
  }

  template <class F>
  void parts(F&& f) {
    f(rows_);
  }

 protected:
  template <class Seat>
  static auto links(Seat seat) {
    return [seat](Slot slot) -> Links& { return seat[slot]; };
  }
  template <class Seat>
  void evict_all(Seat seat) {
    while (rows_.size > 0) seat.evict(rows_.oldest);
  }

  Chain rows_;
};

/// A row's links, and one more value that its policy needs.
template <class T>
struct LinksWith : Links {
  T value{};
  template <class F>
  void parts(F&& f) {
    f(older, newer, value);
  }
};

/// `#length`.
class KeepLast : public KeepAll {
 public:
  struct Rule {
    Long size;
  };

  template <class Seat>
  void admit(Seat seat, Slot slot, const Rule& rule) {
    KeepAll::admit(seat, slot, rule);
    while (rows_.size > 1 && rows_.size > rule.size.value) seat.evict(rows_.oldest);
  }
};

/// `#time`, or with `OwnTime` `#ext_timed`, where only a later row makes rows expire.
template <bool OwnTime>
class KeepRecent : public KeepAll {
 public:
  static constexpr bool kTimed = !OwnTime;
  struct Rule {
    Long period;
    Long timestamp;
  };
  using PerRow = LinksWith<Time>;

  static bool accepts(Env& env, const Rule& rule) { return !OwnTime || has_time(env, rule.timestamp); }
  template <class Seat>
  void admit(Seat seat, Slot slot, const Rule& rule) {
    seat[slot].value = Env::after(OwnTime ? rule.timestamp.value : seat.env.now, rule.period.value);
    KeepAll::admit(seat, slot, rule);
    if (rows_.size == 1) due_ = seat[slot].value;
    if (OwnTime) expire(seat, rule.timestamp.value);
  }
  template <class Seat>
  void forget(Seat seat, Slot slot) {
    KeepAll::forget(seat, slot);
    due_ = rows_.size == 0 ? kNever : seat[rows_.oldest].value;
  }
  Time deadline() const { return OwnTime ? kNever : due_; }
  template <class Seat>
  void fire(Seat seat) {
    expire(seat, seat.env.now);
  }

  template <class F>
  void parts(F&& f) {
    f(rows_, due_);
  }

 private:
  template <class Seat>
  void expire(Seat seat, Time now) {
    while (rows_.size > 0 && due_ <= now) seat.evict(rows_.oldest);
  }

  Time due_ = kNever;
};

/// `#time_accum`.
class KeepUntilQuiet : public KeepAll {
 public:
  static constexpr bool kTimed = true;
  struct Rule {
    Long period;
  };
  using PerRow = LinksWith<Time>;

  template <class Seat>
  void admit(Seat seat, Slot slot, const Rule& rule) {
    KeepAll::admit(seat, slot, rule);
    due_ = seat[slot].value = Env::after(seat.env.now, rule.period.value);
  }
  template <class Seat>
  void forget(Seat seat, Slot slot) {
    KeepAll::forget(seat, slot);
    due_ = rows_.size == 0 ? kNever : seat[rows_.newest].value;
  }
  Time deadline() const { return due_; }
  template <class Seat>
  void fire(Seat seat) {
    evict_all(seat);
  }

  template <class F>
  void parts(F&& f) {
    f(rows_, due_);
  }

 private:
  Time due_ = kNever;
};

/// `#firstlength` and `#firsttime`. A row that is taken out makes room for another.
class KeepFirst : public KeepAll {
 public:
  struct Rule {
    Long size;
    Long period;
  };

  void start(Env& env, const Rule& /*rule*/) { began_ = env.now; }
  bool accepts(Env& env, const Rule& rule) {
    if (!rule.period.present) return rows_.size < rule.size.value;
    if (began_ == kNever) began_ = env.now;
    return env.now < Env::after(began_, rule.period.value);
  }
  bool idle() const { return began_ == kNever; }

  template <class F>
  void parts(F&& f) {
    f(rows_, began_);
  }

 private:
  Time began_ = kNever;
};

/// What becomes of a row whose key is taken.
enum class Clash : std::uint8_t { replace, ignore, fail };

/// `#unique`, `#firstunique` and a table's primary key.
template <class Key, std::uint32_t Capacity, Clash OnClash>
class KeepUnique : public KeepAll {
 public:
  using Rule = Key;
  using PerRow = LinksWith<Slot>;

  bool accepts(Env& env, const Key& key) const {
    if (OnClash == Clash::replace || by_key_.find(key) == kNoSlot) return true;
    if (OnClash == Clash::fail) env.lose(EPLC_LOSS_DUPLICATE_KEY);
    return false;
  }
  template <class Seat>
  void admit(Seat seat, Slot slot, const Key& key) {
    KeepAll::admit(seat, slot, key);
    const std::uint32_t keys = by_key_.size();
    const Slot entry = seat[slot].value = by_key_.find_or_add(seat.env, key);
    if (entry == kNoSlot) return seat.evict(slot);
    if (by_key_.size() == keys) {
      seat[by_key_[entry]].value = kNoSlot;
      seat.evict(by_key_[entry]);
    }
    by_key_[entry] = slot;
  }
  template <class Seat>
  void forget(Seat seat, Slot slot) {
    KeepAll::forget(seat, slot);
    if (seat[slot].value != kNoSlot) by_key_.remove(seat.env, seat[slot].value);
  }

  template <class F>
  void parts(F&& f) {
    f(rows_, by_key_);
  }

 private:
  Map<Key, Slot, Capacity> by_key_;
};

/// The base of the policies that hold rows sorted by `Order`, and equal ones by `Ties` times their serial.
template <class Order, std::uint64_t Descending, std::uint32_t Capacity, int Ties>
class KeepSorted : public Policy {
 public:
  using PerRow = Order;

  template <class Seat>
  void forget(Seat seat, Slot slot) {
    rows_.remove(seat.env, place(seat, slot));
  }

  std::uint32_t size() const { return rows_.size(); }
  template <class Seat>
  Slot before(Seat /*seat*/, Slot /*slot*/, std::uint64_t n) const {
    return n < size() ? at(n) : kNoSlot;
  }
  template <class Seat>
  Slot from_tail(Seat /*seat*/, std::uint64_t n) const {
    return n < size() ? at(size() - 1 - n) : kNoSlot;
  }
  template <class Seat, class Visit>
  void in_order(Seat /*seat*/, Visit&& visit) const {
    rows_.for_each([&](const Place& row, std::uint32_t /*copies*/) { visit(row.second.second.value.value); });
  }

  template <class F>
  void parts(F&& f) {
    f(rows_);
  }

 protected:
  using Place = Both<Order, Both<Single<Long>, Single<Nullable<Slot>>>>;

  template <class Seat>
  void add(Seat seat, Slot slot, const Order& order) {
    if (!replace_row(seat.env, seat[slot], order) || !rows_.add(seat.env, place(seat, slot))) seat.evict(slot);
  }
  EPLC_INLINE bool is_beyond_last(const Order& order) const {
    return size() > 0 && compare_rows(order, rows_.last().first, Descending) > 0;
  }
  Slot at(std::uint64_t n) const { return rows_[static_cast<std::uint32_t>(n)].second.second.value.value; }

  Tree<Place, Capacity, Descending> rows_;

 private:
  template <class Seat>
  static Place place(Seat seat, Slot slot) {
    return {seat[slot], {{Long(Ties * seat.serial(slot))}, {slot}}};
  }
};

/// `#sort`; `#rank` is this after a `KeepUnique`. Of the rows that tie for last, the oldest leaves.
template <class Order, std::uint64_t Descending, std::uint32_t Capacity, bool Rank>
class KeepBest : public KeepSorted<Order, Descending, Capacity, -1> {
 public:
  static constexpr bool kCountsAfterOthers = Rank;
  struct Rule {
    Long size;
    Order order;
  };

  template <class Seat>
  void admit(Seat seat, Slot slot, const Rule& rule) {
    if (this->size() == rule.size.value && this->is_beyond_last(rule.order)) return seat.reject(slot);
    this->add(seat, slot, rule.order);
    while (this->size() > 0 && this->size() > rule.size.value) seat.evict(this->at(this->size() - 1));
  }
};

/// `#timetolive`.
template <std::uint32_t Capacity>
class KeepUntil : public KeepSorted<Single<Long>, 0, Capacity, 1> {
 public:
  static constexpr bool kTimed = true;
  using Rule = Single<Long>;

  static bool accepts(Env& env, const Rule& expiry) { return has_time(env, expiry.value); }
  template <class Seat>
  void admit(Seat seat, Slot slot, const Rule& expiry) {
    this->add(seat, slot, expiry);
    fire(seat);
  }
  Time deadline() const { return this->size() == 0 ? kNever : this->rows_[0].first.value.value; }
  template <class Seat>
  void fire(Seat seat) {
    while (deadline() <= seat.env.now) seat.evict(this->at(0));
  }
};

/// The base of the batch policies, which must be the last of their window. `rows_` is the batch that was released
/// last, and a row's `value` tells whether it is in the open one.
class Batches : public KeepAll {
 public:
  static constexpr bool kBatches = true;
  static constexpr bool kCountsAfterOthers = true;

  template <class Seat>
  void forget(Seat seat, Slot slot) {
    (seat[slot].value ? open_ : rows_).remove(slot, links(seat));
  }

 protected:
  template <class Seat>
  void hold(Seat seat, Slot slot) {
    seat[slot].value = true;
    open_.append(slot, links(seat));
  }
  template <class Seat>
  void release(Seat seat) {
    evict_all(seat);
    rows_ = open_;
    open_ = {};
    for (Slot slot = rows_.oldest; slot != kNoSlot; slot = seat[slot].newer) {
      seat[slot].value = false;
      seat.release(slot);
    }
  }

  Chain open_;
};

/// Batches by time and by length.
class KeepBatch : public Batches {
 public:
  static constexpr bool kTimed = true;
  using Rule = BatchRule;
  using PerRow = LinksWith<bool>;

  void start(Env& env, const Rule& rule) {
    if (rule.start_eager) clock_.start(env, rule);
  }
  template <class Seat>
  void admit(Seat seat, Slot slot, const Rule& rule) {
    if (clock_.ends_before(rule)) fire(seat);
    hold(seat, slot);
    if (clock_.add(seat.env, rule)) fire(seat);
  }
  template <class Seat>
  void forget(Seat seat, Slot slot) {
    if (seat[slot].value) clock_.withdraw();
    Batches::forget(seat, slot);
  }

  Time deadline() const { return clock_.deadline(); }
  Time closing() const { return clock_.closing(); }
  bool idle() const { return clock_.idle(); }
  BatchClock& clock() { return clock_; }

  template <class Seat>
  void fire(Seat seat) {
    release(seat);
    if (clock_.close(seat.env) == End::forced) seat.force();
  }
  template <class Seat>
  void drain(Seat seat) {
    if (clock_.waiting() && clock_.deadline() == kNever) fire(seat);
  }

  template <class F>
  void parts(F&& f) {
    f(rows_, open_, clock_);
  }

 private:
  BatchClock clock_;
};

}  // namespace eplc::core
