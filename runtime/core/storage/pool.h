#pragma once

#include <cstdint>

#include "runtime/core/storage/buffer.h"

namespace eplc::core {

/// An element's place in a `Chain`.
struct Links {
  Slot older = kNoSlot;
  Slot newer = kNoSlot;
  template <class F>
  void parts(F&& f) {
    f(older, newer);
  }
};

/// A list of slots whose `Links` live with the elements: `links(slot)` finds them.
struct Chain {
  Slot oldest = kNoSlot;
  Slot newest = kNoSlot;
  std::uint32_t size = 0;

  template <class LinksOf>
  EPLC_INLINE void append(Slot slot, LinksOf&& links) {
    links(slot) = {newest, kNoSlot};
    (newest == kNoSlot ? oldest : links(newest).newer) = slot;
    newest = slot;
    ++size;
  }

  template <class LinksOf>
  EPLC_INLINE void remove(Slot slot, LinksOf&& links) {
    // Not one copy of both: a load that spans two recent stores has to wait for them.
    const Slot older = links(slot).older;
    const Slot newer = links(slot).newer;
    (older == kNoSlot ? oldest : links(older).newer) = newer;
    (newer == kNoSlot ? newest : links(newer).older) = older;
    --size;
  }

  template <class F>
  void parts(F&& f) {
    f(oldest, newest, size);
  }
};

/// For a range-for over slots. It reads one ahead, so the loop may remove the slot that it is at.
template <class Next>
class SlotRange {
 public:
  SlotRange(Slot first, Next next) : next_(next) { move_to(first); }
  SlotRange begin() const { return *this; }
  Slot end() const { return kNoSlot; }
  bool operator!=(Slot end) const { return at_ != end; }
  Slot operator*() const { return at_; }
  void operator++() { move_to(ahead_); }

 private:
  void move_to(Slot slot) {
    at_ = slot;
    if (slot != kNoSlot) ahead_ = next_(slot);
  }

  Next next_;
  Slot at_ = kNoSlot;
  Slot ahead_ = kNoSlot;
};

/// Elements that keep their slot until they are removed, in the order in which they were added. It owns them.
/// `add` may move them in memory.
template <class T, std::uint32_t Capacity>
class Pool {
 public:
  std::uint32_t size() const { return live_.size; }
  bool empty() const { return live_.size == 0; }
  T& operator[](Slot slot) { return cells_[slot].item; }
  const T& operator[](Slot slot) const { return cells_[slot].item; }
  Slot oldest() const { return live_.oldest; }
  Slot newest() const { return live_.newest; }
  Slot older(Slot slot) const { return cells_[slot].links.older; }
  Slot newer(Slot slot) const { return cells_[slot].links.newer; }
  auto slots() const {
    return SlotRange(oldest(), [this](Slot slot) { return newer(slot); });
  }

  /// The slot of a fresh element, or `kNoSlot`.
  EPLC_INLINE Slot add(Env& env, eplc_loss if_full = EPLC_LOSS_TOO_MANY_ROWS) {
    Slot slot = free_;
    if (slot != kNoSlot) {
      free_ = newer(slot);
    } else if (cells_.extend(env, cells_.size() + 1)) {
      slot = cells_.size() - 1;
    } else {
      env.lose(if_full);
      return kNoSlot;
    }
    live_.append(slot, links());
    return slot;
  }

  EPLC_INLINE void remove(Env& env, Slot slot) {
    live_.remove(slot, links());
    reset(env, cells_[slot].item);
    cells_[slot].links.newer = free_;
    free_ = slot;
  }

  template <class F>
  void parts(F&& f) {
    f(cells_, live_, free_);
  }

 private:
  struct Cell {
    T item{};
    Links links;
    template <class F>
    void parts(F&& f) {
      f(item, links);
    }
  };

  auto links() {
    return [this](Slot slot) -> Links& { return cells_[slot].links; };
  }

  Vec<Cell, Capacity> cells_;
  Chain live_;
  Slot free_ = kNoSlot;
};

}  // namespace eplc::core
