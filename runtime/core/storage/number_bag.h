#pragma once

#include <cstdint>

#include "runtime/core/storage/sorted_numbers.h"
#include "runtime/core/storage/tree.h"

namespace eplc::core {

/// A quicker `Tree` of one number that is not null, where memory can grow; it is saved as that tree. It finds the
/// nth from the one that it found last, which suits the ends and a quantile.
template <class Value>
class NumberBag {
 public:
  using Row = Single<Value>;

  std::uint32_t size() const { return size_; }

  EPLC_INLINE bool add(Env& env, const Row& row, std::uint32_t copies = 1) {
    const std::int64_t rank = rank_of(row.value.value);
    const Place place = copies_.lower_bound(rank);
    if (!copies_.is_end(place) && copies_.key(place) == rank) {
      copies_[place] += copies;
    } else {
      const std::uint32_t runs = copies_.runs();
      if (!copies_.insert(env, place, rank, copies)) return false;
      follow(place.run < runs ? place.run : runs - 1, rank, runs, 1);
    }
    size_ += copies;
    below_pivot_ += rank < pivot_ ? copies : 0;
    return true;
  }

  EPLC_INLINE void remove(Env& env, const Row& row) {
    const std::int64_t rank = rank_of(row.value.value);
    const Place place = copies_.lower_bound(rank);
    if (copies_.is_end(place) || copies_.key(place) != rank) return;
    if (--copies_[place] == 0) {
      const std::uint32_t runs = copies_.runs();
      copies_.erase(env, place);
      follow(place.run, rank, runs, -1);
    }
    --size_;
    below_pivot_ -= rank < pivot_ ? 1 : 0;
  }

  EPLC_INLINE Row operator[](std::uint32_t n) const {
    if (n == 0 || n + 1 == size_) return row_at(n == 0 ? copies_.begin() : copies_.previous(copies_.end()));
    return row_at(find(n));
  }

  EPLC_INLINE Both<Row, Row> middle() const {
    const Place upper = find(size_ / 2);
    const bool apart = (size_ - 1) / 2 < below_pivot_;
    const bool across_runs = apart & (upper.at == 0);
    return {row_at(EPLC_UNLIKELY(across_runs) ? copies_.previous(upper) : SortedNumbers::previous_in_run(upper, apart)),
            row_at(upper)};
  }

  template <class Visit>
  void for_each(Visit&& visit) const {
    for (Place place = copies_.begin(); !copies_.is_end(place); place = copies_.next(place))
      visit(row_at(place), copies_[place]);
  }

  void clear(Env& env) { dispose(env, copies_); }

  EPLC_COLD void archive(Archive& a) {
    Tree<Row, kGrowing> tree;
    for_each([&](const Row& row, std::uint32_t copies) { tree.add(a.env(), row, copies); });
    a(tree);
    if (a.loading() && a.ok())
      tree.for_each([&](const Row& row, std::uint32_t copies) { a.require(add(a.env(), row, copies), EPLC_NO_ROOM); });
    dispose(a.env(), tree);
  }

 private:
  using Place = SortedNumbers::Place;

  /// Keeps the pivot's place right after `rank` has come to or left `run`, when there had been `runs`.
  EPLC_INLINE void follow(std::uint32_t run, std::int64_t rank, std::uint32_t runs, int step) {
    pivot_at_ += step * static_cast<int>((run == pivot_run_) & (rank < pivot_));
    if (EPLC_UNLIKELY(runs != copies_.runs())) pivot_run_ = kNoSlot;
  }

  /// Moves the pivot to the nth value. That is seldom more than one step, in a direction that cannot be predicted.
  EPLC_INLINE Place find(std::uint32_t n) const {
    Place place{pivot_run_, pivot_at_};
    if (EPLC_UNLIKELY(!copies_.has(place))) place = copies_.lower_bound(pivot_);
    std::uint32_t below = below_pivot_;
    if (!EPLC_UNLIKELY(copies_.is_end(place))) {
      const Place back = SortedNumbers::previous_in_run(place, below > n);
      below -= copies_[back] * (place.at - back.at);
      place = copies_.next_in_run(back, below + copies_[back] <= n);
      below += copies_[back] * (place.at - back.at);
    }
    while (below > n) below -= copies_[place = copies_.previous(place)];
    for (; below + copies_[place] <= n; place = copies_.next(place)) below += copies_[place];
    below_pivot_ = below;
    pivot_ = copies_.key(place);
    pivot_run_ = place.run;
    pivot_at_ = place.at;
    return place;
  }

  Row row_at(Place place) const { return {from_rank<decltype(Value::value)>(copies_.key(place))}; }

  SortedNumbers copies_;
  /// The value that was found last, and how many lie below it.
  mutable std::int64_t pivot_ = INT64_MIN;
  mutable std::uint32_t below_pivot_ = 0;
  /// Where the first value that is not below it lies, if `copies_` has that place. The two are not neighbours, since
  /// one load of both would wait for a store to either.
  mutable std::uint32_t pivot_run_ = kNoSlot;
  std::uint32_t size_ = 0;
  mutable std::uint32_t pivot_at_ = 0;
};

}  // namespace eplc::core
