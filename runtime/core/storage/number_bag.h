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
    } else if (!copies_.insert(env, place, rank, copies)) {
      return false;
    }
    size_ += copies;
    unchanged_ = false;
    below_pivot_ += rank < pivot_ ? copies : 0;
    return true;
  }

  EPLC_INLINE void remove(Env& env, const Row& row) {
    const std::int64_t rank = rank_of(row.value.value);
    const Place place = copies_.lower_bound(rank);
    if (copies_.is_end(place) || copies_.key(place) != rank) return;
    if (--copies_[place] == 0) copies_.erase(env, place);
    --size_;
    unchanged_ = false;
    below_pivot_ -= rank < pivot_ ? 1 : 0;
  }

  EPLC_INLINE Row operator[](std::uint32_t n) const {
    if (n == 0 || n + 1 == size_) return row_at(n == 0 ? copies_.begin() : copies_.previous(copies_.end()));
    Place place = unchanged_ ? at_pivot_ : copies_.lower_bound(pivot_);
    while (below_pivot_ > n) below_pivot_ -= copies_[place = copies_.previous(place)];
    for (; below_pivot_ + copies_[place] <= n; place = copies_.next(place)) below_pivot_ += copies_[place];
    pivot_ = copies_.key(place);
    at_pivot_ = place;
    unchanged_ = true;
    return row_at(place);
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

  Row row_at(Place place) const { return {from_rank<decltype(Value::value)>(copies_.key(place))}; }

  SortedNumbers copies_;
  std::uint32_t size_ = 0;
  /// How many values lie below the one that was found last.
  mutable std::uint32_t below_pivot_ = 0;
  mutable std::int64_t pivot_ = INT64_MIN;
  /// Where it is, if nothing has been added or removed since.
  mutable Place at_pivot_{};
  mutable bool unchanged_ = false;
};

}  // namespace eplc::core
