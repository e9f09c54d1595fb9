#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/core/storage/map.h"
#include "runtime/core/storage/sort.h"

namespace eplc::core {

/// `distinct` within one delivery. Most have one row, so the first key is not hashed.
template <class Key, std::uint32_t Capacity>
class Seen {
 public:
  EPLC_INLINE bool first_time(Env& env, Change change, const Key& key) {
    if (first_changes_ == 0) return replace_row(env, first_, key) && note(first_changes_, change);
    return same_row(first_, key) ? note(first_changes_, change) : note_other(env, change, key);
  }
  EPLC_INLINE void forget(Env& env) {
    Key::fields(
        [&](auto& field) {
          if constexpr (!std::is_arithmetic_v<decltype(field.value)>) assign(env, field, {});
        },
        first_);
    first_changes_ = 0;
    if (seen_.size() > 0) seen_.remove_all(env);
  }

  void clear(Env& env) {
    release_row(env, first_);
    dispose(env, seen_);
  }
  void archive(Archive& a) { a(seen_); }

 private:
  /// `changes` has a bit for each kind that has been seen.
  static bool note(std::uint8_t& changes, Change change) {
    const std::uint8_t before = changes;
    changes |= 1U << static_cast<unsigned>(change);
    return changes != before;
  }

  EPLC_APART bool note_other(Env& env, Change change, Key key) {
    const Slot slot = seen_.find_or_add(env, key);
    return slot != kNoSlot && note(seen_[slot], change);
  }

  Key first_;
  std::uint8_t first_changes_ = 0;
  Map<Key, std::uint8_t, Capacity> seen_;
};

/// `order by`, stable, within one delivery.
template <class Row, class Order, std::uint64_t Descending, std::uint32_t Capacity>
class Sorter {
 public:
  void add(Env& env, Change change, const Row& row, const Order& order) {
    Item item{row, order, rows_.size(), change};
    if (!keep_row(env, item.row)) return;
    if (!keep_row(env, item.order)) return release_row(env, item.row);
    rows_.push(env, item);
  }

  template <class Emit>
  void release(Env& env, Emit&& emit) {
    heap_sort(rows_.begin(), rows_.size(), [](const Item& a, const Item& b) {
      const int order = compare_rows(a.order, b.order, Descending);
      return order != 0 ? order < 0 : a.position < b.position;
    });
    for (const Item& item : rows_) emit(item.change, item.row);
    rows_.truncate(env);
  }

  template <class F>
  void parts(F&& f) {
    f(rows_);
  }

 private:
  struct Item {
    Row row;
    Order order;
    std::uint32_t position = 0;
    Change change = Change::insert;
    template <class F>
    void parts(F&& f) {
      f(row, order, position, change);
    }
  };

  Vec<Item, Capacity> rows_;
};

/// `limit` and `offset` within one delivery.
class Limit {
 public:
  bool admits(Change change, Long limit, Long offset) {
    const std::int64_t skipped = offset.present && offset.value > 0 ? offset.value : 0;
    const std::int64_t position = seen_[static_cast<int>(change)]++ - skipped;
    return position >= 0 && (!limit.present || limit.value < 0 || position < limit.value);
  }
  void forget(Env& /*env*/) { *this = {}; }

  template <class F>
  void parts(F&& f) {
    f(seen_);
  }

 private:
  std::int64_t seen_[2] = {};
};

}  // namespace eplc::core
