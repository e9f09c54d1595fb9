#pragma once

#include <cstdint>

#include "runtime/core/storage/pool.h"

namespace eplc::core {

/// A row of two rows, compared first by the first.
template <class First, class Second>
struct Both {
  First first;
  Second second;
  template <class F, class... R>
  EPLC_INLINE static void fields(F&& f, R&... r) {
    First::fields(f, r.first...);
    Second::fields(f, r.second...);
  }
};

/// A sorted multiset of rows that finds its nth in logarithmic time: a treap, with equal rows in one node.
/// Bit n of `Descending` reverses field n. It keeps a copy of each row.
template <class Row, std::uint32_t Capacity, std::uint64_t Descending = 0>
class Tree {
 public:
  std::uint32_t size() const { return total(root_); }

  bool add(Env& env, const Row& row, std::uint32_t copies = 1) {
    const std::uint32_t before = size();
    root_ = add(env, root_, row, copies);
    return size() != before;
  }

  /// Removes one copy of `row`, if it has any.
  void remove(Env& env, const Row& row) { root_ = remove(env, root_, row); }

  /// `n` is less than the size.
  const Row& operator[](std::uint32_t n) const {
    for (Slot at = root_;;) {
      const Node& node = nodes_[at];
      const std::uint32_t before = total(node.child[0]);
      if (n >= before && n - before < node.copies) return node.row;
      at = node.child[n >= before];
      if (n >= before) n -= before + node.copies;
    }
  }

  /// The two rows in the middle, which are the same one if the size is odd. It is not empty.
  Both<Row, Row> middle() const {
    const Row& upper = (*this)[size() / 2];
    return {size() % 2 == 1 ? upper : (*this)[(size() / 2) - 1], upper};
  }

  /// It is not empty.
  const Row& last() const {
    Slot at = root_;
    while (nodes_[at].child[1] != kNoSlot) at = nodes_[at].child[1];
    return nodes_[at].row;
  }

  /// Calls `visit(row, copies)` in order.
  template <class Visit>
  void for_each(Visit&& visit) const {
    walk(root_, visit);
  }

  template <class F>
  void parts(F&& f) {
    f(nodes_, root_);
  }

 private:
  struct Node {
    Row row;
    Slot child[2] = {kNoSlot, kNoSlot};
    std::uint32_t copies = 1;
    std::uint32_t total = 1;
    template <class F>
    void parts(F&& f) {
      f(row, child, copies, total);
    }
  };

  static std::uint32_t priority(Slot slot) { return finish_hash(hash(1, slot)); }
  std::uint32_t total(Slot slot) const { return slot == kNoSlot ? 0 : nodes_[slot].total; }

  Slot recount(Slot at) {
    Node& node = nodes_[at];
    node.total = total(node.child[0]) + node.copies + total(node.child[1]);
    return at;
  }

  Slot make(Env& env, const Row& row, std::uint32_t copies) {
    const Slot slot = nodes_.add(env);
    if (slot == kNoSlot) return slot;
    nodes_[slot].copies = nodes_[slot].total = copies;
    if (replace_row(env, nodes_[slot].row, row)) return slot;
    nodes_.remove(env, slot);
    return kNoSlot;
  }

  Slot add(Env& env, Slot at, const Row& row, std::uint32_t copies) {
    if (at == kNoSlot) return make(env, row, copies);
    const int order = compare_rows(row, nodes_[at].row, Descending);
    if (order == 0) {
      nodes_[at].copies += copies;
      return recount(at);
    }
    const int side = order > 0;
    const Slot below = add(env, nodes_[at].child[side], row, copies);
    nodes_[at].child[side] = below;
    if (below == kNoSlot || priority(below) <= priority(at)) return recount(at);
    nodes_[at].child[side] = nodes_[below].child[1 - side];
    nodes_[below].child[1 - side] = recount(at);
    return recount(below);
  }

  Slot remove(Env& env, Slot at, const Row& row) {
    if (at == kNoSlot) return at;
    Node& node = nodes_[at];
    if (const int order = compare_rows(row, node.row, Descending)) {
      node.child[order > 0] = remove(env, node.child[order > 0], row);
    } else if (--node.copies == 0) {
      const Slot rest = merge(node.child[0], node.child[1]);
      nodes_.remove(env, at);
      return rest;
    }
    return recount(at);
  }

  Slot merge(Slot low, Slot high) {
    if (low == kNoSlot || high == kNoSlot) return low == kNoSlot ? high : low;
    if (priority(low) > priority(high)) {
      nodes_[low].child[1] = merge(nodes_[low].child[1], high);
      return recount(low);
    }
    nodes_[high].child[0] = merge(low, nodes_[high].child[0]);
    return recount(high);
  }

  template <class Visit>
  void walk(Slot at, Visit& visit) const {
    for (; at != kNoSlot; at = nodes_[at].child[1]) {
      walk(nodes_[at].child[0], visit);
      visit(nodes_[at].row, nodes_[at].copies);
    }
  }

  Pool<Node, Capacity> nodes_;
  Slot root_ = kNoSlot;
};

}  // namespace eplc::core
