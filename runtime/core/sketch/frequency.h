#pragma once

#include <cstdint>

#include "runtime/core/sketch/hash.h"
#include "runtime/core/sketch/sorted.h"

// `approx_frequency` and `countMinSketch`: a count-min sketch. An estimate is never below the true count, and is above
// it by more than e / Width of all rows with a probability of e^-Depth at most.
namespace eplc::core {

/// Up to `Few` values are only listed, so that a small group stays small. The estimates are those of the counters.
template <std::uint32_t Width, std::uint32_t Depth, std::uint32_t Seed, std::uint32_t Few, bool Fixed>
class Frequencies {
 public:
  template <class T>
  EPLC_INLINE void apply(Env& env, Change change, Nullable<T> x) {
    if (x.present) add(env, sketch_hash(x.value), change == Change::insert ? 1 : -1);
  }

  /// How many rows it has.
  Long result(Env& /*env*/) const { return total_; }

  template <class T>
  Long frequency(Nullable<T> x) const {
    if (!x.present) return {};
    const std::uint64_t hash = sketch_hash(x.value);
    std::int64_t least = total_;
    for (std::uint32_t row = 0; row < Depth; ++row) {
      const std::int64_t count = counters_.empty() ? count_listed(row, hash) : counters_[cell(row, hash)];
      least = count < least ? count : least;
    }
    return least < 0 ? 0 : least;
  }

  void merge(Env& env, const Frequencies& other) {
    for (std::uint32_t i = 0; i < other.few_.size(); ++i) add(env, other.few_[i], other.few_counts_[i]);
    if (other.counters_.empty() || (counters_.empty() && !spill(env))) return;
    for (std::uint32_t i = 0; i < kCells; ++i) counters_[i] += other.counters_[i];
    total_ += other.total_;
  }

  void clear(Env& env) {
    few_.clear(env);
    few_counts_.clear(env);
    counters_.clear(env);
  }

  void archive(Archive& a) {
    a(total_, few_, few_counts_, counters_);
    a.require(few_.size() == few_counts_.size() && (counters_.empty() || counters_.size() == kCells), EPLC_CORRUPT);
  }

 private:
  static constexpr std::uint32_t kCells = Width * Depth;

  EPLC_INLINE static std::uint32_t cell(std::uint32_t row, std::uint64_t hash) {
    const std::uint64_t own = scramble(hash ^ (std::uint64_t{Seed} << 32 | row)) >> 32;
    return (row * Width) + static_cast<std::uint32_t>(own * Width >> 32);
  }

  std::int64_t count_listed(std::uint32_t row, std::uint64_t hash) const {
    std::int64_t count = 0;
    for (std::uint32_t i = 0; i < few_.size(); ++i) count += cell(row, few_[i]) == cell(row, hash) ? few_counts_[i] : 0;
    return count;
  }

  EPLC_INLINE void add(Env& env, std::uint64_t hash, std::int64_t rows) {
    if (rows < 0 && total_ == 0) return;
    total_ += rows;
    if (!counters_.empty() || !listed(env, hash, rows)) count_in(hash, rows);
  }

  EPLC_INLINE void count_in(std::uint64_t hash, std::int64_t rows) {
    for (std::uint32_t row = 0; row < Depth; ++row) counters_[cell(row, hash)] += rows;
  }

  /// False if it was one too many, and the counters have taken over.
  EPLC_APART bool listed(Env& env, std::uint64_t hash, std::int64_t rows) {
    const std::uint32_t at = place_in(few_, hash);
    if (at == few_.size() || few_[at] != hash) {
      if (few_.size() >= Few) return !spill(env);
      if (insert_at(env, few_, at, hash) && !insert_at(env, few_counts_, at, rows)) erase_at(env, few_, at);
    } else if (few_counts_[at] + rows != 0) {
      few_counts_[at] += rows;
    } else {
      erase_at(env, few_, at);
      erase_at(env, few_counts_, at);
    }
    return true;
  }

  bool spill(Env& env) {
    if (!counters_.extend(env, kCells)) {
      env.lose(EPLC_LOSS_TOO_MANY_ROWS);
      return false;
    }
    for (std::uint32_t i = 0; i < few_.size(); ++i) count_in(few_[i], few_counts_[i]);
    few_.clear(env);
    few_counts_.clear(env);
    return true;
  }

  std::int64_t total_ = 0;
  Vec<std::uint64_t, Fixed ? Few : kGrowing> few_;
  Vec<std::int64_t, Fixed ? Few : kGrowing> few_counts_;
  Vec<std::int64_t, Fixed ? kCells : kGrowing> counters_;
};

/// `Counts`, and the `Top` values whose estimates were highest when they last came: the highest first, and of equal
/// ones that which got there first. That depends on the order of rows, so it does not merge. Rows never leave it.
template <class Value, class Counts, std::uint32_t Top, bool Fixed>
class TopValues {
 public:
  void apply(Env& env, Change change, Value x) {
    if (!x.present) return;
    counts_.apply(env, change, x);
    const std::int64_t estimate = counts_.frequency(x).value;
    if (estimates_.size() == Top && estimate <= estimates_[Top - 1]) return;
    std::uint32_t from = 0;
    while (from < values_.size() && !identical(values_[from], x)) ++from;
    if (from == values_.size() && !admit(env, x)) return;
    from = from < Top ? from : Top - 1;
    estimates_[from] = estimate;
    std::uint32_t to = from;
    while (to > 0 && estimates_[to - 1] < estimate) --to;
    move_up(values_, from, to);
    move_up(estimates_, from, to);
  }

  List<Value> result(Env& /*env*/) { return View<Value>{values_.begin(), values_.size()}; }
  Long frequency(Value x) const { return counts_.frequency(x); }

  template <class F>
  void parts(F&& f) {
    f(counts_, values_, estimates_);
  }

 private:
  /// As the last, in place of the last if there is no more room.
  bool admit(Env& env, Value x) {
    if (values_.size() == Top) values_.truncate(env, Top - 1);
    const bool kept = estimates_.extend(env, values_.size() + 1) && keep(env, x) && values_.push(env, x);
    estimates_.truncate(env, values_.size());
    return kept;
  }

  Counts counts_;
  Vec<Value, Fixed ? Top : kGrowing> values_;
  Vec<std::int64_t, Fixed ? Top : kGrowing> estimates_;
};

/// How often the group with `key` has seen `x`.
template <class AnyGroups, class Key, class State, class Accumulator, class Value>
Long group_frequency(AnyGroups& groups, const Key& key, Accumulator State::* accumulator, Value x) {
  const Slot slot = groups.find(key);
  return slot != kNoSlot ? (groups[slot].*accumulator).frequency(x) : Long(0, x.present);
}

}  // namespace eplc::core
