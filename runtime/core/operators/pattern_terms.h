#pragma once

#include <cstdint>

#include "runtime/core/operators/pattern.h"

namespace eplc::core {

/// What each kind of term does when it starts, when a child matches, and when a child fails.
/// Starting a term may move the others in memory, so terms are held by slot and registers by value.
template <class Terms, class Registers, class Keys, std::uint32_t Capacity, std::uint32_t KeySets,
          std::uint32_t SetSize>
template <class Rules>
struct Pattern<Terms, Registers, Keys, Capacity, KeySets, SetSize>::Run {
  Pattern& pattern;
  Env& env;
  const Rules& rules;

  void start(std::uint16_t term, Slot parent, const Registers& registers) {
    const Slot slot = pattern.add(env, term, parent, registers);
    if (slot == kNoSlot) return;
    switch (term_of(term).kind) {
      case TermKind::event:
        pattern.waiting_.add(env, slot, hash_of(term, rules.key(term, at(slot).registers)));
        return;
      case TermKind::timer:
        return start_timer(slot);
      case TermKind::every_distinct:
        at(slot).count = pattern.key_sets_.add(env);
        if (at(slot).count == kNoSlot) {
          at(slot).remembered = true;
          return pattern.stop(env, slot);
        }
        return start_child(slot, 0);
      case TermKind::every:
      case TermKind::followed_by:
        return start_child(slot, 0);
      case TermKind::all:
      case TermKind::any:
        for (std::uint32_t n = 0; n < term_of(term).children; ++n) start_child(slot, n);
        return;
      case TermKind::none:
        start_child(slot, 0);
        return matched(slot, at(slot).registers, false);
      case TermKind::until:
        if (term_of(term).children > 1) start_child(slot, 1);
        return start_child(slot, 0);
      case TermKind::guard:
        start_child(slot, 0);
        return arm(slot, limits(slot).due);
    }
  }

  void fire(Slot slot) {
    if (pattern.kind(slot) == TermKind::guard) return failed(slot);
    matched(slot, at(slot).registers, true);
  }

  /// The term in `slot` has matched, for the last time if it is `done`.
  void matched(Slot slot, Registers match, bool done) {
    if (at(slot).stopped) return;
    const Slot parent = at(slot).parent;
    if (done) pattern.stop(env, slot);
    if (parent == kNoSlot) return rules.emit(match);
    switch (pattern.kind(parent)) {
      case TermKind::every:
      case TermKind::every_distinct:
        return on_every(parent, slot, match);
      case TermKind::followed_by:
        return on_followed_by(parent, slot, match, done);
      case TermKind::all:
        return on_all(parent, slot, match);
      case TermKind::any:
        return matched(parent, match, done);
      case TermKind::none:
        return done ? failed(parent) : void();
      case TermKind::until:
        return is_first(parent, slot) ? on_repeat(parent, slot, match, done) : on_until(parent, match);
      case TermKind::guard:
        return on_guard(parent, match, done);
      case TermKind::event:
      case TermKind::timer:
        return;
    }
  }

 private:
  Running& at(Slot slot) const { return pattern.running_[slot]; }
  TermLimits limits(Slot slot) const { return rules.limits(at(slot).term, at(slot).registers); }
  bool is_first(Slot parent, Slot child) const { return at(child).term == child_of(at(parent).term, 0); }
  auto& keys_of(Slot every) const { return pattern.key_sets_[static_cast<Slot>(at(every).count)]; }

  static Registers merged(Registers base, const Registers& more) {
    Registers::fields([](auto& into, const auto& from) { into = from.present ? from : into; }, base, more);
    return base;
  }

  void start_child(Slot slot, std::uint32_t n) {
    if (at(slot).stopped) return;
    at(slot).starting = true;
    start(child_of(at(slot).term, n), slot, Registers(at(slot).registers));
    at(slot).starting = false;
  }

  void arm(Slot slot, Long due) {
    if (!due.present || at(slot).stopped) return;
    pattern.timers_.set(env, slot, due.value > env.now ? due.value : env.now, pattern.started_++);
  }

  void start_timer(Slot slot) {
    const Long due = limits(slot).due;
    if (due.present && due.value <= env.now) return fire(slot);
    arm(slot, due);
  }

  /// The term in `slot` can never match again.
  void failed(Slot slot) {
    if (at(slot).stopped) return;
    const Slot parent = at(slot).parent;
    pattern.stop(env, slot);
    if (parent == kNoSlot) return;
    switch (pattern.kind(parent)) {
      case TermKind::every_distinct:
        keys_of(parent).remove_all(env);
        [[fallthrough]];
      case TermKind::every:
        return at(parent).starting ? void() : start_child(parent, 0);
      case TermKind::followed_by:
        if (!is_first(parent, slot)) --at(parent).count;
        [[fallthrough]];
      case TermKind::any:
        return at(parent).children.size == 0 && !at(parent).starting ? failed(parent) : void();
      case TermKind::all:
      case TermKind::until:
      case TermKind::guard:
        return failed(parent);
      case TermKind::none:
      case TermKind::event:
      case TermKind::timer:
        return;
    }
  }

  void on_every(Slot every, Slot child, const Registers& match) {
    if (at(every).starting) return pattern.stop(env, child);
    if (!pattern.stays_armed(child)) start_child(every, 0);
    if (pattern.kind(every) == TermKind::every || first_sight(every, match)) matched(every, match, false);
  }

  bool first_sight(Slot every, const Registers& match) {
    auto& seen = keys_of(every);
    while (seen.size() > 0 && seen[seen.oldest()] <= env.now) seen.remove(env, seen.oldest());
    const std::uint32_t before = seen.size();
    const Slot slot = seen.find_or_add(env, rules.distinct(at(every).term, match));
    if (seen.size() == before) return false;
    const Long due = limits(every).due;
    seen[slot] = due.present ? due.value : kNever;
    return true;
  }

  void on_followed_by(Slot sequence, Slot child, const Registers& match, bool done) {
    if (!is_first(sequence, child)) {
      if (done) --at(sequence).count;
      return matched(sequence, match, at(sequence).children.size == 0);
    }
    if (const Long limit = limits(sequence).high; limit.present && at(sequence).count >= limit.value) return;
    ++at(sequence).count;
    start(child_of(at(sequence).term, 1), sequence, match);
  }

  /// Reports the match with every choice of remembered matches of the other children.
  void on_all(Slot all, Slot child, const Registers& match) {
    const std::uint16_t from = at(child).term;
    bool others_run = at(all).starting;
    bool goes_on = at(all).starting;
    for (const Slot other : pattern.children(all)) {
      if (at(other).remembered) continue;
      others_run |= other != child;
      goes_on |= pattern.kind(other) != TermKind::none;
    }
    std::uint64_t choices = 1;
    for (std::uint32_t n = 0; n < term_of(at(all).term).children; ++n) {
      if (const std::uint16_t term = child_of(at(all).term, n); term != from) choices *= remembered(all, term);
    }
    if (choices == 0 || (goes_on && others_run)) remember(all, from, match);
    const bool last_child = from == child_of(at(all).term, term_of(at(all).term).children - 1);
    if (at(all).starting && last_child && choices > 0) goes_on = runs_more_than_nots(all);
    combine(all, from, 0, match, choices, goes_on);
  }

  bool runs_more_than_nots(Slot all) const {
    for (const Slot other : pattern.children(all)) {
      if (!at(other).remembered && pattern.kind(other) != TermKind::none) return true;
    }
    return false;
  }

  std::uint32_t remembered(Slot all, std::uint16_t term) const {
    std::uint32_t count = 0;
    for (const Slot other : pattern.children(all)) count += at(other).remembered && at(other).term == term;
    return count;
  }

  void remember(Slot all, std::uint16_t term, const Registers& match) {
    if (const Slot slot = pattern.add(env, term, all, match); slot != kNoSlot) at(slot).remembered = true;
  }

  void combine(Slot all, std::uint16_t from, std::uint32_t n, const Registers& match, std::uint64_t& left,
               bool goes_on) {
    if (left == 0) return;
    if (n == term_of(at(all).term).children) return matched(all, match, --left == 0 && !goes_on);
    const std::uint16_t term = child_of(at(all).term, n);
    if (term == from) return combine(all, from, n + 1, match, left, goes_on);
    for (const Slot other : pattern.children(all)) {
      if (at(other).remembered && at(other).term == term) {
        combine(all, from, n + 1, merged(match, at(other).registers), left, goes_on);
      }
    }
  }

  void on_repeat(Slot until, Slot child, const Registers& match, bool done) {
    const TermLimits bounds = limits(until);
    Registers collected = at(until).registers;
    rules.collect(at(until).term, collected, match);
    // The old registers may be what `match` points into, so a stopped copy holds them until the sweep.
    const Slot holder = pattern.add(env, at(child).term, kNoSlot, collected);
    if (holder != kNoSlot) {
      collected = at(holder).registers;
      at(holder).registers = at(until).registers;
      at(holder).remembered = true;
      at(until).registers = collected;
      pattern.stop(env, holder);
    }
    const bool enough = ++at(until).count >= bounds.high.value && bounds.high.present;
    if (enough && bounds.low.present && bounds.low.value == bounds.high.value) {
      return matched(until, at(until).registers, true);
    }
    if (enough) return pattern.stop(env, child);
    if (done && !at(until).starting) start_child(until, 0);
  }

  void on_until(Slot until, const Registers& match) {
    const Long low = limits(until).low;
    if (low.present && at(until).count < low.value) return failed(until);
    matched(until, merged(match, at(until).registers), true);
  }

  void on_guard(Slot guard, const Registers& match, bool done) {
    const Long most = limits(guard).high;
    const Boolean passes = rules.passes(at(guard).term, match);
    if ((most.present && ++at(guard).count > most.value) || (passes.present && !passes.value)) return failed(guard);
    if (passes.present) matched(guard, match, done);
  }
};

}  // namespace eplc::core
