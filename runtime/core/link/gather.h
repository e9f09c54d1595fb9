#pragma once

#include <cstdint>

#include "runtime/core/operators/arrange.h"

namespace eplc::core::link {

/// The rows of one channel that one round of timers has caused on many devices. They wait until all have come, and
/// go on in the order of their ranks, which is that of one machine.
template <class Row>
class Gather {
 public:
  void add(Env& env, Change change, Row row, Long rank) {
    if (keep_row(env, row)) items_.push(env, {row, rank.value, items_.size(), change});
  }

  /// The last row ends a device's delivery.
  void end() {
    if (!items_.empty()) items_[items_.size() - 1].ends = true;
  }

  /// With `together`, the devices' deliveries become one.
  template <class OnRow, class OnEnd>
  void release(Env& env, bool together, OnRow&& on_row, OnEnd&& on_end) {
    heap_sort(items_.begin(), items_.size(), [](const Item& a, const Item& b) {
      return a.rank != b.rank ? a.rank < b.rank : a.position < b.position;
    });
    for (const Item& item : items_) {
      on_row(item.change, item.row);
      if (together ? &item + 1 == items_.end() : item.ends) on_end(End::delivery);
    }
    items_.truncate(env);
  }

  void clear(Env& env) { items_.clear(env); }
  void archive(Archive& a) {
    if (a.loading()) clear(a.env());
    a(items_);
  }

 private:
  struct Item {
    Row row;
    std::int64_t rank = 0;
    std::uint32_t position = 0;
    Change change = Change::insert;
    bool ends = false;
    template <class F>
    void parts(F&& f) {
      f(row, rank, position, change, ends);
    }
  };

  Vec<Item, kGrowing> items_;
};

}  // namespace eplc::core::link
