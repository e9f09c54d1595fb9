#pragma once

#include <cstdint>

#include "runtime/core/storage/map.h"
#include "runtime/core/storage/pool.h"
#include "runtime/core/storage/timers.h"
#include "runtime/core/storage/tuple.h"

namespace eplc::core {

/// Whether a row stays while all policies keep it, or while any does.
enum class Retain : std::uint8_t { intersection, any };

/// Any data window, named window or table. It stores the rows; `Policies` (see retention.h) decide which stay, with
/// one instance for each `Key`. Changes gather until `deliver`.
template <class Row, class Key, std::uint32_t Rows, std::uint32_t Groups, Retain Mode, class... Policies>
class Window {
 public:
  const Row& operator[](Slot slot) const { return entries_[slot].row; }
  std::int64_t serial(Slot slot) const { return entries_[slot].serial; }
  /// Whether the row has been delivered, and has not been taken out since.
  bool live(Slot slot) const { return entries_[slot].stage == Stage::live; }

  /// The live rows, oldest first.
  auto slots() const {
    const auto from = [this](Slot slot) {
      while (slot != kNoSlot && !live(slot)) slot = entries_.newer(slot);
      return slot;
    };
    return SlotRange(from(entries_.oldest()), [this, from](Slot slot) { return from(entries_.newer(slot)); });
  }

  /// Whether the window took the row.
  EPLC_INLINE bool add(Env& env, const Row& row, const Key& key, const typename Policies::Rule&... rules) {
    const Slot group = groups_.find_or_add(env, key);
    if (group == kNoSlot) return false;
    std::uint32_t wanted = 0;
    with_rules([&](auto seat, const auto& rule) { wanted |= seat.policy().accepts(env, rule) ? seat.kBit : 0; }, env,
               group, rules...);
    const Slot slot = (Mode == Retain::any ? wanted != 0 : wanted == kAll) ? store(env, row, group) : kNoSlot;
    if (slot != kNoSlot) {
      entries_[slot].policies = kOffered;
      with_rules([&](auto seat, const auto& rule) EPLC_INLINE_LAMBDA { admit(seat, slot, wanted, rule); }, env, group,
                 rules...);
      if ((entries_[slot].policies ^= kOffered) == 0) take_out(slot);
    }
    settle(env, group);
    return slot != kNoSlot;
  }

  /// Tells the policies of the one group that their scope has begun.
  void start(Env& env, const typename Policies::Rule&... rules) {
    with_rules([&](auto seat, const auto& rule) { seat.policy().start(env, rule); }, env, 0, rules...);
    settle(env, 0);
  }

  void erase(Env& env, Slot slot) {
    take_out(slot);
    settle(env, entries_[slot].group);
  }

  /// For a table whose order of rows nothing sees, and a row with the same keys.
  EPLC_INLINE void overwrite(Env& env, Slot slot, const Row& row) { replace_row(env, entries_[slot].row, row); }

  // While a class of light.h has the rows, this one only numbers them.
  EPLC_INLINE std::int64_t take_serial() { return arrived_++; }
  auto& lone_policy() { return nth<0>(groups_[0].policies); }

  /// Has `add_row()` add a row under its old serial, and delivers nothing.
  template <class Add>
  void adopt(Env& env, std::int64_t old_serial, Add add_row) {
    const std::int64_t arrived = arrived_;
    arrived_ = old_serial;
    add_row();
    deliver(env, [](Change, Slot) {}, [](End) {});
    arrived_ = arrived;
  }

  /// Calls `visit(row, serial)` for each row, held ones too, and forgets them.
  template <class Visit>
  void give_up(Env& env, Visit visit) {
    for (const Slot slot : entries_.slots()) visit(entries_[slot].row, serial(slot));
    const std::int64_t arrived = arrived_;
    reset(env, *this);
    arrived_ = arrived;
  }

  Time deadline() const { return timers_.deadline(); }
  Time closing() const { return kBatches ? timers_.deadline() : kNever; }

  /// Runs the timers of the group that is due first.
  void fire(Env& env) {
    const Slot group = timers_.first();
    each([&](auto seat) { fire_if_due(seat); }, env, group);
    settle(env, group);
  }

  bool waiting() const {
    for (const Slot slot : entries_.slots()) {
      if (entries_[slot].stage == Stage::held) return true;
    }
    return false;
  }

  /// Ends the open batches that no timer would, and drops the timers that have no rows to release. Each group's batch
  /// is a delivery of its own, as when it fills.
  template <class Deliver>
  void drain(Env& env, Deliver deliver) {
    for (const Slot group : groups_.slots()) {
      each([&](auto seat) { seat.policy().drain(seat); }, env, group);
      settle(env, group);
      deliver();
    }
  }

  /// Calls `emit(change, slot)` for the rows that have left, then for those that have come, then for those that left
  /// as they came; and last `end(End)`.
  template <class Emit, class Finish>
  EPLC_INLINE void deliver(Env& env, Emit&& emit, Finish&& end) {
    const bool forced = forced_;
    forced_ = false;
    if (arriving_.size == 0 && leaving_.size == 0 && !forced) return;
    for (const Slot slot : in(leaving_)) emit(Change::remove, slot);
    for (const Slot slot : in(arriving_)) {
      if (entries_[slot].stage == Stage::arriving) entries_[slot].stage = Stage::live;
      emit(Change::insert, slot);
    }
    for (const Slot slot : in(arriving_)) {
      if (entries_[slot].stage != Stage::passing) continue;
      emit(Change::remove, slot);
      leaving_.append(slot, queue());
    }
    for (const Slot slot : in(leaving_)) discard(env, slot);
    arriving_ = leaving_ = {};
    end(forced ? End::forced : End::delivery);
  }

  /// `prev`: the row `distance` before the one in `slot`, in the order of the first policy. Null if there is none.
  const Row* before(Env& env, Slot slot, Long distance) {
    return look(distance, [&](std::uint64_t n) { return first(env, slot).before(seat(env, slot), slot, n); });
  }
  /// `prevtail`.
  const Row* from_tail(Env& env, Slot slot, Long distance) {
    return look(distance, [&](std::uint64_t n) { return first(env, slot).from_tail(seat(env, slot), n); });
  }
  /// `prevcount`.
  std::uint32_t count(Env& env, Slot slot) { return first(env, slot).size(); }
  template <class Visit>
  void in_order(Env& env, Slot slot, Visit&& visit) {
    first(env, slot).in_order(seat(env, slot), [&](Slot other) { visit(entries_[other].row); });
  }

  template <class F>
  void parts(F&& f) {
    f(entries_, groups_, timers_, arrived_);
  }

 private:
  static constexpr std::uint32_t kAll = (1U << sizeof...(Policies)) - 1;
  /// Keeps a new row in a union until every policy has seen it.
  static constexpr std::uint32_t kOffered = kAll + 1;
  static constexpr bool kBatches = (Policies::kBatches || ...);
  static constexpr bool kTimed = (Policies::kTimed || ...);

  /// `held` waits in an open batch; `passing` left in the delivery that brings it; `dropped` left before that.
  enum class Stage : std::uint8_t { held, arriving, live, passing, leaving, dropped };

  struct Entry {
    Row row;
    std::int64_t serial = 0;
    Slot group = 0;
    /// Bit n: policy n has it.
    std::uint32_t policies = 0;
    Stage stage = Stage::held;
    Links queue;
    /// The next row that is out, but that some policies still have.
    Slot next_out = kNoSlot;
    Tuple<typename Policies::PerRow...> per_policy;
    template <class F>
    void parts(F&& f) {
      f(row, serial, group, policies, stage, per_policy);
    }
  };

  struct Group {
    Tuple<Policies...> policies;
    std::uint32_t rows = 0;
    template <class F>
    void parts(F&& f) {
      f(policies, rows);
    }
  };

  /// What policy N of one group may do to the window.
  template <unsigned N>
  struct Seat {
    static constexpr std::uint32_t kBit = 1U << N;
    Window& window;
    Env& env;
    Slot group;

    auto& policy() const { return nth<N>(window.groups_[group].policies); }
    auto& operator[](Slot slot) const { return nth<N>(window.entries_[slot].per_policy); }
    std::int64_t serial(Slot slot) const { return window.serial(slot); }

    /// The policy has had enough of the row.
    void evict(Slot slot) const {
      forget(slot);
      reject(slot);
    }
    /// The same for a row that it has been handed, but has not taken.
    void reject(Slot slot) const {
      window.entries_[slot].policies &= ~kBit;
      if (Mode == Retain::intersection || window.entries_[slot].policies == 0) window.take_out(slot);
    }
    /// Delivers a row that a batch has held. The other policies start afresh with each batch.
    void release(Slot slot) const {
      window.each([&](auto other) { other.kBit != kBit ? other.forget(slot) : void(); }, env, group);
      window.arrive(slot);
    }
    void force() const { window.forced_ = true; }

    void forget(Slot slot) const {
      std::uint32_t& policies = window.entries_[slot].policies;
      if ((policies & kBit) == 0) return;
      policies &= ~kBit;
      policy().forget(*this, slot);
    }
  };

  template <unsigned N = 0, class F>
  EPLC_INLINE void each(F&& f, Env& env, Slot group) {
    if constexpr (N < sizeof...(Policies)) {
      f(Seat<N>{*this, env, group});
      each<N + 1>(f, env, group);
    }
  }

  template <unsigned N = 0, class F, class Rule, class... Rest>
  EPLC_INLINE void with_rules(F&& f, Env& env, Slot group, const Rule& rule, const Rest&... rest) {
    f(Seat<N>{*this, env, group}, rule);
    if constexpr (sizeof...(Rest) > 0) with_rules<N + 1>(f, env, group, rest...);
  }

  Seat<0> seat(Env& env, Slot slot) { return {*this, env, entries_[slot].group}; }
  auto& first(Env& env, Slot slot) { return seat(env, slot).policy(); }

  template <class Find>
  const Row* look(Long distance, Find find) const {
    const Slot slot = distance.present && distance.value >= 0 ? find(distance.value) : kNoSlot;
    return slot == kNoSlot ? nullptr : &entries_[slot].row;
  }

  auto queue() {
    return [this](Slot slot) -> Links& { return entries_[slot].queue; };
  }
  auto in(const Chain& chain) {
    return SlotRange(chain.oldest, [this](Slot slot) { return entries_[slot].queue.newer; });
  }

  EPLC_INLINE Slot store(Env& env, Row row, Slot group) {
    if (!keep_row(env, row)) return kNoSlot;
    const Slot slot = entries_.add(env);
    if (slot == kNoSlot) {
      release_row(env, row);
      return slot;
    }
    Entry& entry = entries_[slot];
    entry.row = row;
    entry.serial = arrived_++;
    entry.group = group;
    ++groups_[group].rows;
    if (!kBatches) arrive(slot);
    return slot;
  }

  template <class AnySeat, class Rule>
  EPLC_INLINE void admit(AnySeat seat, Slot slot, std::uint32_t wanted, const Rule& rule) {
    if ((wanted & seat.kBit) == 0) return;
    if (seat.policy().kCountsAfterOthers) {
      finish_evictions(seat.env);
      if (entries_[slot].stage >= Stage::passing) return;
    }
    entries_[slot].policies |= seat.kBit;
    seat.policy().admit(seat, slot, rule);
  }

  template <class AnySeat>
  static void fire_if_due(AnySeat seat) {
    if (seat.env.due(seat.policy()) <= seat.env.now) seat.policy().fire(seat);
  }

  void arrive(Slot slot) {
    entries_[slot].stage = Stage::arriving;
    arriving_.append(slot, queue());
  }

  /// The other policies hear of it in `settle`, so that each has first seen the new row with the old ones there.
  void take_out(Slot slot) {
    Entry& entry = entries_[slot];
    if (entry.stage >= Stage::passing) return;
    if (entry.stage == Stage::held) dropped_.append(slot, queue());
    if (entry.stage == Stage::live) leaving_.append(slot, queue());
    entry.stage = entry.stage == Stage::held   ? Stage::dropped
                  : entry.stage == Stage::live ? Stage::leaving
                                               : Stage::passing;
    entry.next_out = out_;
    out_ = slot;
  }

  void finish_evictions(Env& env) {
    for (; out_ != kNoSlot; out_ = entries_[out_].next_out) {
      each([&](auto seat) { seat.forget(out_); }, env, entries_[out_].group);
    }
  }

  void settle(Env& env, Slot group) {
    finish_evictions(env);
    if constexpr (kTimed) {
      Time due = kNever;
      each([&](auto seat) { due = earliest(due, env.due(seat.policy())); }, env, group);
      timers_.set(env, group, due, rank_of_timer(env, group));
    }
    ++groups_[group].rows;
    for (const Slot slot : in(dropped_)) discard(env, slot);
    dropped_ = {};
    leave_group(env, group);
  }

  /// Groups that are due together go in an order that devices can rebuild: those of batches, which are never
  /// freed, as they began, and others as their oldest rows came.
  std::int64_t rank_of_timer(Env& env, Slot group) {
    if (kBatches || std::is_same_v<Key, Unit>) return group;
    const Seat<0> at{*this, env, group};
    const Slot oldest = at.policy().from_tail(at, 0);
    return oldest == kNoSlot ? arrived_ : serial(oldest);
  }

  void discard(Env& env, Slot slot) {
    const Slot group = entries_[slot].group;
    entries_.remove(env, slot);
    leave_group(env, group);
  }

  void leave_group(Env& env, Slot group) {
    if (--groups_[group].rows > 0) return;
    bool idle = true;
    each([&](auto seat) { idle = idle && seat.policy().idle(); }, env, group);
    if (idle) groups_.remove(env, group);
  }

  Pool<Entry, Rows> entries_;
  Keyed<Key, Group, Groups> groups_;
  Timers<!kTimed || std::is_same_v<Key, Unit> ? 1 : Groups> timers_;
  std::int64_t arrived_ = 0;
  Chain arriving_;
  Chain leaving_;
  Chain dropped_;
  Slot out_ = kNoSlot;
  bool forced_ = false;
};

/// `prevwindow`: `value(row)` of each row in the window, in `prev` order.
template <class Element, class AnyWindow, class Value>
List<Element> window_values(Env& env, AnyWindow& window, Slot slot, Value&& value) {
  const std::uint32_t size = window.count(env, slot);
  auto* elements = env.temporary<Element>(size);
  if (elements == nullptr) return {};
  std::uint32_t at = 0;
  window.in_order(env, slot, [&](const auto& row) { elements[at++] = value(row); });
  return View<Element>{elements, size};
}

}  // namespace eplc::core
