#pragma once

#include <cstdint>

#include "runtime/core/storage/buffer.h"

namespace eplc::core {

/// A queue that can also give up its newest element. It owns its elements.
template <class T, std::uint32_t Capacity>
class Ring {
 public:
  std::uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  /// From the oldest.
  EPLC_INLINE T& operator[](std::uint32_t i) { return items_[wrap(head_ + i)]; }
  EPLC_INLINE const T& operator[](std::uint32_t i) const { return items_[wrap(head_ + i)]; }
  T& front() { return items_[head_]; }
  const T& front() const { return items_[head_]; }
  T& back() { return (*this)[size_ - 1]; }

  /// Takes over `item`, and disposes of it if there is no room.
  EPLC_INLINE bool push(Env& env, T item) {
    if (EPLC_UNLIKELY(size_ == items_.capacity()) && !make_room(env)) {
      dispose(env, item);
      env.lose(EPLC_LOSS_TOO_MANY_ROWS);
      return false;
    }
    new (&(*this)[size_]) T(item);
    ++size_;
    return true;
  }

  /// The caller takes over the oldest element.
  EPLC_INLINE T take_front() {
    const T item = front();
    head_ = wrap(head_ + 1);
    --size_;
    return item;
  }

  EPLC_INLINE void pop_front(Env& env) {
    T item = take_front();
    dispose(env, item);
  }

  EPLC_INLINE void pop_back(Env& env) {
    dispose(env, back());
    --size_;
  }

  void clear(Env& env) {
    while (!empty()) pop_back(env);
    items_.clear(env);
    head_ = 0;
  }

  void archive(Archive& a) {
    const std::uint32_t size = a.count(size_);
    for (std::uint32_t i = 0; i < size; ++i) {
      if (a.loading() && !a.require(a.ok() && push(a.env(), T()), EPLC_NO_ROOM)) return;
      a((*this)[i]);
    }
  }

 private:
  EPLC_INLINE std::uint32_t wrap(std::uint32_t i) const {
    if constexpr ((Capacity & (Capacity - 1)) == 0) return i & (items_.capacity() - 1);
    return i < Capacity ? i : i - Capacity;
  }

  /// The elements that had wrapped round move up behind the others.
  EPLC_COLD bool make_room(Env& env) {
    if (!items_.reserve(env, size_ + 1)) return false;
    for (std::uint32_t i = 0; i < head_; ++i) new (&items_[size_ + i]) T(items_[i]);
    return true;
  }

  Buffer<T, Capacity> items_;
  std::uint32_t head_ = 0;
  std::uint32_t size_ = 0;
};

}  // namespace eplc::core
