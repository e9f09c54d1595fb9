#pragma once

#include <cstdint>
#include <new>
#include <utility>

#include "runtime/core/archive.h"
#include "runtime/core/state.h"

// Every container takes a capacity. With 0 it grows through the allocator; otherwise it is that large, and a full one
// refuses the new element and counts the loss.
namespace eplc::core {

inline constexpr std::uint32_t kGrowing = 0;

/// A position in a `Pool`.
using Slot = std::uint32_t;
inline constexpr Slot kNoSlot = UINT32_MAX;

/// Room for elements, which the container above it constructs and disposes of.
template <class T, std::uint32_t Capacity>
class Buffer {
 public:
  Buffer() {}  // NOLINT(modernize-use-equals-default): `= default` would have `Buffer()` zero every byte
  static constexpr std::uint32_t capacity() { return Capacity; }
  static constexpr bool reserve(Env& /*env*/, std::uint32_t size) { return size <= Capacity; }
  void clear(Env& /*env*/) {}
  T& operator[](std::uint32_t i) { return reinterpret_cast<T*>(bytes_)[i]; }
  const T& operator[](std::uint32_t i) const { return reinterpret_cast<const T*>(bytes_)[i]; }

 private:
  alignas(T) unsigned char bytes_[Capacity * sizeof(T)];
};

/// Doubles `capacity` until it holds `size` elements. One copy of it serves every element type.
EPLC_COLD inline bool grow(Env& env, void*& data, std::uint32_t& capacity, std::uint32_t size, std::size_t element) {
  if (size > 1U << 30) return false;
  std::uint32_t larger = capacity == 0 ? 1 : capacity;
  while (larger < size) larger *= 2;
  void* moved = larger <= SIZE_MAX / element ? env.allocate(larger * element) : nullptr;
  if (moved == nullptr) return false;
  if (capacity > 0) {
    __builtin_memcpy(moved, data, capacity * element);
    env.release(data, capacity * element);
  }
  data = moved;
  capacity = larger;
  return true;
}

template <class T>
class Buffer<T, kGrowing> {
 public:
  std::uint32_t capacity() const { return capacity_; }
  EPLC_INLINE bool reserve(Env& env, std::uint32_t size) {
    return !EPLC_UNLIKELY(size > capacity_) || grow(env, data_, capacity_, size, sizeof(T));
  }
  void clear(Env& env) {
    if (capacity_ > 0) env.release(data_, capacity_ * sizeof(T));
    *this = {};
  }
  T& operator[](std::uint32_t i) { return static_cast<T*>(data_)[i]; }
  const T& operator[](std::uint32_t i) const { return static_cast<const T*>(data_)[i]; }

 private:
  void* data_ = nullptr;
  std::uint32_t capacity_ = 0;
};

/// Elements in a row. It owns them.
template <class T, std::uint32_t Capacity>
class Vec {
 public:
  std::uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](std::uint32_t i) { return items_[i]; }
  const T& operator[](std::uint32_t i) const { return items_[i]; }
  T* begin() { return size_ == 0 ? nullptr : &items_[0]; }
  T* end() { return begin() + size_; }

  /// Takes over `item`, and disposes of it if there is no room.
  EPLC_INLINE bool push(Env& env, T item) {
    if (EPLC_UNLIKELY(!items_.reserve(env, size_ + 1))) {
      dispose(env, item);
      env.lose(EPLC_LOSS_TOO_MANY_ROWS);
      return false;
    }
    new (&items_[size_++]) T(item);
    return true;
  }

  /// Adds fresh elements up to `size`. The caller counts the loss if there is no room.
  EPLC_INLINE bool extend(Env& env, std::uint32_t size) {
    if (!items_.reserve(env, size)) return false;
    while (size_ < size) new (&items_[size_++]) T();
    return true;
  }

  /// Disposes of the elements from `size` on, and keeps their room.
  EPLC_INLINE void truncate(Env& env, std::uint32_t size = 0) {
    for (std::uint32_t i = size; i < size_; ++i) dispose(env, items_[i]);
    size_ = size;
  }

  template <class Predicate>
  void erase_if(Env& env, Predicate unwanted) {
    std::uint32_t kept = 0;
    for (T& item : *this) {
      if (unwanted(item)) {
        dispose(env, item);
      } else {
        items_[kept++] = item;
      }
    }
    size_ = kept;
  }

  /// Appends the elements of `from`, which is left empty.
  template <std::uint32_t Other>
  void take_all(Env& env, Vec<T, Other>& from) {
    if constexpr (Capacity == kGrowing && Other == kGrowing) {
      // Only small buffers change hands, or every list would in time grow as large as the longest.
      constexpr std::uint32_t kSmall = 8;
      if (empty() && !from.empty() && from.items_.capacity() <= kSmall) {
        std::swap(items_, from.items_);
        return std::swap(size_, from.size_);
      }
    }
    for (const T& item : from) push(env, item);
    from.size_ = 0;
  }

  void clear(Env& env) {
    truncate(env);
    items_.clear(env);
  }

  void archive(Archive& a) {
    const std::uint32_t size = a.count(size_);
    for (std::uint32_t i = 0; i < size && a.require(extend(a.env(), i + 1), EPLC_NO_ROOM); ++i) a(items_[i]);
  }

 private:
  template <class, std::uint32_t>
  friend class Vec;

  Buffer<T, Capacity> items_;
  std::uint32_t size_ = 0;
};

}  // namespace eplc::core
