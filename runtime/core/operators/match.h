#pragma once

#include <cstdint>

#include "runtime/core/operators/arrange.h"
#include "runtime/core/storage/map.h"
#include "runtime/core/storage/timers.h"

namespace eplc::core {

struct MatchState {
  std::uint16_t variable;
  /// Its successors are `Automaton::kNext[next_begin..next_end)`.
  std::uint32_t next_begin;
  std::uint32_t next_end;
  /// Which of a match's counters it adds to if it is greedy, or -1.
  std::int16_t greedy;
  bool final;
};

enum class Skip : std::uint8_t { past_last_row, to_next_row, to_current_row };

/// `match_recognize`: runs an automaton from every row. `Automaton` has the tables `kStates`, `kNext` and `kStarts`,
/// the number `kGreedy` of greedy states, `kSkip`, and the flags `kAllMatches`, `kInterval`, `kOrTerminated` and
/// `kEarliestWins`: that of two partial matches in one state, the later can never be reported.
/// When a partition is full, the partial matches that began last are dropped.
template <class Automaton, class Registers, class Key, std::uint32_t Partials, std::uint32_t Keys>
class Matcher {
 public:
  /// `take(variable, registers)` tells whether the row fits that variable, and if so captures it.
  template <class Take, class Emit>
  void push(Env& env, const Key& key, std::int64_t serial, Long interval, Take&& take, Emit&& emit) {
    const Slot slot = partitions_.find_or_add(env, key);
    if (slot == kNoSlot) return;
    Partition& partition = partitions_[slot];
    ++rows_;
    for (const Partial& partial : partition.running) {
      if (!advance(env, partial, take) && Automaton::kOrTerminated) terminate(env, partition, partial);
    }
    for (const std::uint16_t start : Automaton::kStarts) {
      advance(env, {{}, rows_, 0, serial, env.now, Env::after(env.now, interval.value), start}, take);
    }
    partition.running.truncate(env);
    partition.running.take_all(env, next_);
    if (!ended_.empty() || !terminated_.empty()) report(env, partition, emit);
    settle(env, slot);
  }

  /// A row has left the window before the matcher.
  void expire(Env& env, const Key& key, std::int64_t serial) {
    const Slot slot = partitions_.find(key);
    if (slot == kNoSlot) return;
    partitions_[slot].running.erase_if(env, [&](const Partial& partial) { return partial.first_serial == serial; });
    settle(env, slot);
  }

  Time deadline() const { return timers_.deadline(); }

  /// Reports the matches whose interval is over.
  template <class Emit>
  void fire(Env& env, Emit&& emit) {
    while (deadline() <= env.now) {
      const Slot slot = timers_.first();
      move_if(env, partitions_[slot].scheduled, ended_, [&](const Partial& match) { return match.due <= env.now; });
      rank(env);
      deliver(env, emit);
      settle(env, slot);
    }
  }

  template <class F>
  void parts(F&& f) {
    f(partitions_, timers_, rows_, next_, ended_, terminated_);
  }

 private:
  struct Partial {
    Registers registers;
    /// Its first and last rows, in the count of all rows.
    std::int64_t first = 0;
    std::int64_t last = 0;
    std::int64_t first_serial = 0;
    Time began = 0;
    Time due = 0;
    std::uint16_t state = 0;
    std::uint32_t taken[Automaton::kGreedy + 1] = {};
    /// Its place in a list that is being sorted.
    std::uint32_t position = 0;
    template <class F>
    void parts(F&& f) {
      f(registers, first, last, first_serial, began, due, state, taken);
    }
  };
  using List = Vec<Partial, Partials>;
  /// Only an interval needs these.
  using Waiting = Vec<Partial, Automaton::kInterval ? Partials : 1>;

  struct Partition {
    List running;
    Waiting scheduled;
    template <class F>
    void parts(F&& f) {
      f(running, scheduled);
    }
  };

  template <class Any>
  EPLC_INLINE static void add(Env& env, Any& list, Partial partial) {
    if (keep_row(env, partial.registers)) list.push(env, partial);
  }

  template <class From, class To, class Predicate>
  static void move_if(Env& env, From& from, To& to, Predicate wanted) {
    from.erase_if(env, [&](const Partial& partial) {
      if (!wanted(partial)) return false;
      add(env, to, partial);
      return true;
    });
  }

  /// Esper's rule: more rows at any one greedy state will do.
  static bool greedier(const Partial& a, const Partial& b) {
    for (std::uint32_t i = 0; i != Automaton::kGreedy; ++i) {
      if (a.taken[i] > b.taken[i]) return true;
    }
    return false;
  }

  template <class Take>
  EPLC_INLINE bool advance(Env& env, Partial partial, Take& take) {
    const MatchState& state = Automaton::kStates[partial.state];
    if (!take(state.variable, partial.registers)) return false;
    partial.last = rows_;
    // An index that varies would keep the whole of `partial` out of registers.
    for (std::uint32_t i = 0; i != Automaton::kGreedy; ++i) partial.taken[i] += state.greedy == static_cast<int>(i);
    if (state.final) add(env, ended_, partial);
    for (std::uint32_t i = state.next_begin; i < state.next_end; ++i) {
      partial.state = Automaton::kNext[i];
      if (!Automaton::kEarliestWins || !contest(env, partial)) add(env, next_, partial);
    }
    return true;
  }

  /// Whether another partial match is in this state; the better of the two stays.
  EPLC_INLINE bool contest(Env& env, Partial partial) {
    for (Partial& rival : next_) {
      if (rival.state != partial.state) continue;
      if (rival.first == partial.first && greedier(partial, rival) && keep_row(env, partial.registers)) {
        release_row(env, rival.registers);
        rival = partial;
      }
      return true;
    }
    return false;
  }

  /// The row does not fit, so the matches that this one has scheduled can grow no further.
  void terminate(Env& env, Partition& partition, const Partial& partial) {
    if (!Automaton::kStates[partial.state].final) return;
    move_if(env, partition.scheduled, terminated_, [&](const Partial& match) { return match.first == partial.first; });
  }

  template <class Emit>
  void report(Env& env, Partition& partition, Emit& emit) {
    rank(env);
    if constexpr (Automaton::kInterval) {
      schedule(env, partition);
      ended_.take_all(env, terminated_);
      if (Automaton::kOrTerminated) rank(env);
    } else if constexpr (Automaton::kSkip != Skip::to_current_row) {
      std::int64_t skipped = 0;
      for (const Partial& match : ended_) skipped = skips(match) > skipped ? skips(match) : skipped;
      partition.running.erase_if(env, [&](const Partial& partial) { return partial.first <= skipped; });
    }
    deliver(env, emit);
  }

  /// As in Esper, a match that first completes in the second half of its interval does not wait.
  void schedule(Env& env, Partition& partition) {
    move_if(env, ended_, partition.scheduled, [&](const Partial& match) {
      const MatchState& state = Automaton::kStates[match.state];
      if (Automaton::kOrTerminated && state.next_begin == state.next_end) return false;
      for (const Partial& other : partition.scheduled) {
        if (other.began == match.began) return true;
      }
      return env.now - match.began < match.due - env.now;
    });
  }

  /// The last row at which no further match may begin.
  static std::int64_t skips(const Partial& match) {
    return Automaton::kSkip == Skip::past_last_row ? match.last : match.first;
  }

  /// Leaves in `ended_` the best match from each first row that no earlier match skips.
  void rank(Env& env) {
    if (Automaton::kAllMatches || ended_.size() < 2) return;
    for (std::uint32_t i = 0; i < ended_.size(); ++i) ended_[i].position = i;
    heap_sort(ended_.begin(), ended_.size(), [](const Partial& a, const Partial& b) {
      if (a.first != b.first) return a.first < b.first;
      return a.last != b.last ? a.last > b.last : a.position < b.position;
    });
    constexpr std::uint32_t kChosen = UINT32_MAX;
    for (std::uint32_t i = 0, end = 0; i < ended_.size(); i = end) {
      Partial* best = &ended_[i];
      for (end = i + 1; end < ended_.size() && ended_[end].first == best->first; ++end) {
        if (greedier(ended_[end], *best)) best = &ended_[end];
      }
      best->position = kChosen;
      while (end < ended_.size() && ended_[end].first <= skips(*best)) ++end;
    }
    ended_.erase_if(env, [](const Partial& match) { return match.position != kChosen; });
  }

  template <class Emit>
  void deliver(Env& env, Emit& emit) {
    for (const Partial& match : ended_) emit(match.registers);
    ended_.truncate(env);
  }

  void settle(Env& env, Slot slot) {
    Partition& partition = partitions_[slot];
    if constexpr (Automaton::kInterval) {
      Time due = kNever;
      for (const Partial& match : partition.scheduled) due = earliest(due, match.due);
      timers_.set(env, slot, due, rows_);
    }
    if (partition.running.empty() && partition.scheduled.empty()) partitions_.remove(env, slot);
  }

  Keyed<Key, Partition, Keys> partitions_;
  Timers<Automaton::kInterval ? Keys : 1> timers_;
  std::int64_t rows_ = 0;
  /// Empty between rows.
  List next_;
  List ended_;
  Waiting terminated_;
};

}  // namespace eplc::core
