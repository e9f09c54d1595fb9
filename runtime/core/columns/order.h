#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/core/columns/sums.h"

// The column accumulators that choose one of their values. sums.h says what they have in common.
namespace eplc::core {

/// A minimum (`Sign` -1) or a maximum, by two stacks that all groups share: so nothing branches on a value.
/// When the older rows have all left, one sweep backwards makes the newer rows the older ones, and leaves with each
/// the best of the rows of its group behind it.
template <class Value, int Sign>
class ExtremeColumn {
 public:
  using Argument = decltype(Value::value);

  Fit prepare(Env& env, const Demand& demand, const Strip<Argument>& strip) {
    if (!best_.extend(env, demand.slots) || !scores_.open(env, demand.held)) return Fit::never;
    Score* scores = scores_.chunk();
    const At count = demand.count;
    Score clashes = 0;
    EPLC_VECTOR_LOOP
    for (At i = 0; i < count; ++i) {
      const Score score = score_of(strip.values[i]);
      clashes |= score == kNone ? 1 : 0;
      scores[i] = strip.present[i] != 0 ? score : kNone;
    }
    has_nulls_ |= strip.has_nulls;
    return clashes != 0 ? Fit::never : Fit::fits;
  }

  template <bool Nulls, class AnyStep>
  EPLC_INLINE auto cursor(const AnyStep& step) {
    scores_.commit(step.count);
    return Cursor<Nulls, AnyStep>{*this, step, scores_.chunk(), &best_[0], newer_from_};
  }

  template <class Namesake>
  void add_to(Env& env, const Share& share, Namesake& extreme) {
    const Score score = higher(best_[share.slot].older, best_[share.slot].newer);
    extreme.apply(env, Change::insert, Value(value_of(score), score != kNone));
    if (share.forget) best_[share.slot] = {};
  }
  void restart(Env& env) {
    best_.truncate(env);
    newer_from_ = 0;
  }
  bool has_nulls() const { return has_nulls_; }

  template <class F>
  void parts(F&& f) {
    f(best_, scores_);
  }

 private:
  /// The better value has the higher score. The one value whose score is that of no value never fits.
  using Score = std::conditional_t<sizeof(Argument) == 8, std::int64_t, std::int32_t>;
  static constexpr Score kHighest = sizeof(Score) == 8 ? INT64_MAX : INT32_MAX;
  static constexpr Score kNone = ~kHighest;

  struct Best {
    Score older = kNone;
    Score newer = kNone;
  };

  EPLC_INLINE static Score higher(Score a, Score b) { return a > b ? a : b; }
  EPLC_INLINE static Score score_of(Argument value) { return static_cast<Score>(rank_of(value)) ^ (Sign < 0 ? -1 : 0); }
  EPLC_INLINE static Argument value_of(Score score) { return from_rank<Argument>(score ^ (Sign < 0 ? -1 : 0)); }

  template <bool Nulls, class AnyStep>
  struct Cursor {
    ExtremeColumn& column;
    const AnyStep& step;
    Score* scores;
    Best* best;
    At newer_from;

    EPLC_INLINE void leave(Slot slot, At i, At next) {
      if (EPLC_UNLIKELY(i == newer_from)) {
        sweep(i, next);
        newer_from = next;
      }
      best[slot].older = scores[i];
    }
    EPLC_INLINE void enter(Slot slot, At i) { best[slot].newer = higher(best[slot].newer, scores[i]); }
    EPLC_INLINE Value read(Slot slot, std::int64_t /*rows*/) const {
      const Score score = higher(best[slot].older, best[slot].newer);
      return {value_of(score), !Nulls || score != kNone};
    }
    EPLC_INLINE void close() const { column.newer_from_ = newer_from - step.count; }

    EPLC_INLINE void sweep(At begin, At end) {
      EPLC_SCALAR_LOOP
      for (At i = end; i-- > begin;) {
        Best& group = best[step.slot(i)];
        const Score behind = group.older;
        group.older = higher(behind, scores[i]);
        group.newer = kNone;
        scores[i] = behind;
      }
    }
  };

  Vec<Best, kGrowing> best_;
  History<Score> scores_;
  At newer_from_ = 0;
  bool has_nulls_ = false;
};

/// `last`, or in a pane `first`. It is never read as rows come.
template <class Value, bool First, bool SkipsNulls>
class EdgeColumn {
 public:
  using Argument = decltype(Value::value);

  Fit prepare(Env& env, const Demand& demand, const Strip<Argument>& strip) {
    __builtin_memcpy(values_, strip.values, demand.count * sizeof(Argument));
    __builtin_memcpy(present_, strip.present, demand.count);
    return edges_.extend(env, demand.slots) ? Fit::fits : Fit::never;
  }

  template <bool Nulls, class AnyStep>
  EPLC_INLINE auto cursor(const AnyStep& /*step*/) {
    return Cursor{*this, &edges_[0]};
  }

  template <class Namesake>
  void add_to(Env& env, const Share& share, Namesake& namesake) {
    Edge& edge = edges_[share.slot];
    if (edge.flags != 0) namesake.apply(env, Change::insert, Value(edge.value, edge.flags != kKnown));
    if (share.forget) edge = {};
  }
  void restart(Env& env) { edges_.truncate(env); }
  static bool has_nulls() { return true; }
  void clear(Env& env) { edges_.clear(env); }

 private:
  static constexpr std::uint8_t kKnown = 2;
  struct Edge {
    Argument value{};
    /// `kKnown`, and 1 if it is not null.
    std::uint8_t flags = 0;
  };

  struct Cursor {
    const EdgeColumn& column;
    Edge* edges;

    static void leave(Slot /*slot*/, At /*i*/, At /*next*/) {}
    EPLC_INLINE void enter(Slot slot, At i) {
      if ((First && edges[slot].flags != 0) || (SkipsNulls && column.present_[i] == 0)) return;
      edges[slot].value = column.values_[i];
      edges[slot].flags = kKnown | column.present_[i];
    }
    static void close() {}
  };

  Vec<Edge, kGrowing> edges_;
  Argument values_[kChunkRows];
  std::uint8_t present_[kChunkRows];
};

}  // namespace eplc::core
