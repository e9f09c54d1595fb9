#pragma once

#include <cstdint>

#include "runtime/core/storage/map.h"
#include "runtime/core/storage/timers.h"

namespace eplc::core {

enum class TermKind : std::uint8_t { event, timer, every, every_distinct, followed_by, all, any, none, until, guard };

struct Term {
  TermKind kind;
  /// Its children are `Terms::kChildren[first_child..first_child + children)`.
  std::uint16_t first_child;
  std::uint16_t children;
};

/// The numbers that a term may have; null where it has none.
struct TermLimits {
  /// When a timer or a guard is due; for `every-distinct`, when a key seen now is forgotten.
  Long due;
  /// The bounds of `until`; `high` is also the limit of `->` and of `withinmax`.
  Long low;
  Long high;
};

/// `period` from now; null for a null period.
inline Long due_in(const Env& env, Long period) { return {Env::after(env.now, period.value), period.present}; }

/// The expressions of a pattern. Each takes the number of a term and registers.
template <class Limits, class Key, class Passes, class Distinct, class Collect, class Emit>
struct PatternRules {
  Limits limits;
  /// The hash of the values that an event term waits for.
  Key key;
  /// A guard's condition.
  Passes passes;
  Distinct distinct;
  /// Adds a match of `until`'s first child to the registers.
  Collect collect;
  /// Takes the registers of a whole match.
  Emit emit;
};
template <class... F>
PatternRules(F...) -> PatternRules<F...>;

/// `pattern [...]`: a tree of running terms. A term starts with the registers known so far, and tells its parent when
/// it matches and when it never can again. Waiting events are found by a hash and timers in a heap, so the cost of an
/// event does not grow with the terms that it does not concern. When it is full, a term that should start does not.
template <class Terms, class Registers, class Keys, std::uint32_t Capacity, std::uint32_t KeySets,
          std::uint32_t SetSize>
class Pattern {
 public:
  template <class Rules>
  void start(Env& env, const Rules& rules) {
    Run<Rules>{*this, env, rules}.start(kRoot, kNoSlot, {});
    sweep(env);
  }

  /// Notes the running copies of an event term that wait for `key`. Call it for each term that reads the event.
  void offer(Env& env, std::uint16_t term, std::uint32_t key) {
    for (const Slot slot : waiting_.find(hash_of(term, key))) {
      if (running_[slot].term == term) offered_.push(env, slot);
    }
  }

  /// `take(term, registers)` tells whether the event fits, and if so captures it. Terms that it starts do not see it.
  template <class Take, class Rules>
  void push(Env& env, Take&& take, const Rules& rules) {
    for (const Slot slot : offered_) {
      Registers registers = running_[slot].registers;
      if (running_[slot].stopped || !take(running_[slot].term, registers)) continue;
      Run<Rules>{*this, env, rules}.matched(slot, registers, !stays_armed(slot));
    }
    offered_.truncate(env);
    sweep(env);
  }

  Time deadline() const { return timers_.deadline(); }

  template <class Rules>
  void fire(Env& env, const Rules& rules) {
    while (deadline() <= env.now) Run<Rules>{*this, env, rules}.fire(timers_.first());
    sweep(env);
  }

  // `every A -> B`, where B may have a guard, runs as an `Awaiting` and is only saved here.

  /// Starts it, and gives its root.
  Slot begin_sequence(Env& env) {
    const std::uint16_t every = child_of(kRoot, 0);
    const Slot root = add(env, kRoot, kNoSlot, {});
    const Slot first = add(env, child_of(every, 0), add(env, every, root, {}), {});
    if (first != kNoSlot) waiting_.add(env, first, hash_of(child_of(every, 0), 0U));
    return root;
  }

  /// Adds a match of A that waits for `key` until `due`.
  void await(Env& env, Slot root, const Registers& registers, std::uint32_t key, Time due) {
    std::uint16_t term = child_of(kRoot, 1);
    Slot slot = root != kNoSlot ? add(env, term, root, registers) : kNoSlot;
    if (slot == kNoSlot) return;
    ++running_[root].count;
    if (kind(slot) == TermKind::guard) {
      timers_.set(env, slot, due, started_++);
      term = child_of(term, 0);
      slot = add(env, term, slot, registers);
    }
    if (slot != kNoSlot) waiting_.add(env, slot, hash_of(term, key));
  }

  /// Calls `visit(registers, due)` for each of them, oldest first.
  template <class Visit>
  void each_awaiting(Visit&& visit) const {
    for (const Slot slot : running_.slots()) {
      if (running_[slot].term == child_of(kRoot, 1)) visit(running_[slot].registers, timers_.due(slot));
    }
  }

  template <class F>
  void parts(F&& f) {
    f(running_, waiting_, timers_, key_sets_, started_, offered_);
  }

 private:
  static constexpr std::uint16_t kRoot = (sizeof(Terms::kTerms) / sizeof(Term)) - 1;

  struct Running {
    Registers registers;
    Slot parent = kNoSlot;
    Chain children;
    Links siblings;
    /// Matches so far; the running second children of `->`; the key set of `every-distinct`.
    std::int64_t count = 0;
    std::uint16_t term = 0;
    /// Not a running term, but a match of that term which an `and` remembers.
    bool remembered = false;
    /// It is starting a child. A child that matches at once is not started again: that would never end.
    bool starting = false;
    /// It stays in the pool, on the `stopped_` list, until the event or timer has been handled.
    bool stopped = false;
    Slot next_stopped = kNoSlot;
    template <class F>
    void parts(F&& f) {
      f(registers, parent, children, siblings, count, term, remembered);
    }
  };

  template <class Rules>
  struct Run;

  static const Term& term_of(std::uint16_t term) { return Terms::kTerms[term]; }
  static std::uint16_t child_of(std::uint16_t term, std::uint32_t n) {
    return Terms::kChildren[term_of(term).first_child + n];
  }
  TermKind kind(Slot slot) const { return term_of(running_[slot].term).kind; }

  auto siblings() {
    return [this](Slot slot) -> Links& { return running_[slot].siblings; };
  }
  auto children(Slot slot) const {
    return SlotRange(running_[slot].children.oldest, [this](Slot child) { return running_[child].siblings.newer; });
  }

  /// `every a=A` need not stop and start its event term.
  bool stays_armed(Slot slot) const {
    const Slot parent = running_[slot].parent;
    return parent != kNoSlot && kind(slot) == TermKind::event &&
           (kind(parent) == TermKind::every || kind(parent) == TermKind::every_distinct);
  }

  Slot add(Env& env, std::uint16_t term, Slot parent, Registers registers) {
    if (!keep_row(env, registers)) return kNoSlot;
    const Slot slot = running_.add(env);
    if (slot == kNoSlot) {
      release_row(env, registers);
      return slot;
    }
    running_[slot].registers = registers;
    running_[slot].term = term;
    running_[slot].parent = parent;
    if (parent != kNoSlot) running_[parent].children.append(slot, siblings());
    return slot;
  }

  void stop(Env& env, Slot slot) {
    Running& term = running_[slot];
    if (term.stopped) return;
    for (const Slot child : children(slot)) stop(env, child);
    if (term.parent != kNoSlot) running_[term.parent].children.remove(slot, siblings());
    if (kind(slot) == TermKind::every_distinct && !term.remembered)
      key_sets_.remove(env, static_cast<Slot>(term.count));
    waiting_.remove(slot);
    timers_.set(env, slot, kNever);
    term.stopped = true;
    term.next_stopped = stopped_;
    stopped_ = slot;
  }

  void sweep(Env& env) {
    while (stopped_ != kNoSlot) {
      const Slot slot = stopped_;
      stopped_ = running_[slot].next_stopped;
      running_.remove(env, slot);
    }
  }

  Pool<Running, Capacity> running_;
  Index<Capacity> waiting_;
  Timers<Capacity> timers_;
  /// For each `every-distinct`, the keys that it has seen and when it forgets them.
  Pool<Map<Keys, Time, SetSize>, KeySets> key_sets_;
  std::int64_t started_ = 0;
  Vec<Slot, Capacity> offered_;
  Slot stopped_ = kNoSlot;
};

}  // namespace eplc::core

#include "runtime/core/operators/pattern_terms.h"
