#pragma once

#include <cstdint>

#include "runtime/core/storage/map.h"

namespace eplc::core {

/// Sorts in place, without recursion or more memory.
template <class T, class Less>
void heap_sort(T* items, std::uint32_t size, Less less) {
  const auto sift = [&](std::uint32_t at, std::uint32_t end, T item) {
    for (std::uint32_t child = (2 * at) + 1; child < end; at = child, child = (2 * at) + 1) {
      if (child + 1 < end && less(items[child], items[child + 1])) ++child;
      if (!less(item, items[child])) break;
      items[at] = items[child];
    }
    items[at] = item;
  };
  for (std::uint32_t i = size / 2; i-- > 0;) sift(i, size, items[i]);
  for (std::uint32_t end = size; end-- > 1;) {
    const T last = items[end];
    items[end] = items[0];
    sift(0, end, last);
  }
}

/// `distinct` within one delivery.
template <class Key, std::uint32_t Capacity>
class Seen {
 public:
  bool first_time(Env& env, Change change, const Key& key) {
    const Slot slot = seen_.find_or_add(env, key);
    const auto bit = static_cast<std::uint8_t>(1U << static_cast<unsigned>(change));
    if (slot == kNoSlot || (seen_[slot] & bit) != 0) return false;
    seen_[slot] |= bit;
    return true;
  }
  void forget(Env& env) { seen_.remove_all(env); }

  template <class F>
  void parts(F&& f) {
    f(seen_);
  }

 private:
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
