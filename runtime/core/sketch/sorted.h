#pragma once

#include <cstdint>

#include "runtime/core/storage/buffer.h"

// A sorted `Vec` is the smallest set there is, and the same elements always give the same saved bytes.
namespace eplc::core {

/// The position of the first element that is not below `wanted`.
template <class T, std::uint32_t Capacity>
EPLC_INLINE std::uint32_t place_in(const Vec<T, Capacity>& sorted, T wanted) {
  if (sorted.empty()) return 0;
  std::uint32_t first = 0;
  for (std::uint32_t count = sorted.size(); count > 1; count -= count / 2) {
    first += sorted[first + (count / 2)] < wanted ? count / 2 : 0;
  }
  return first + (sorted[first] < wanted ? 1 : 0);
}

/// Fixed storage has a loop of its own, since a microcontroller's `memmove` goes byte by byte.
template <class T, std::uint32_t Capacity>
void shift(Vec<T, Capacity>& items, std::uint32_t from, std::uint32_t to, std::uint32_t count) {
  if constexpr (Capacity == kGrowing) {
    __builtin_memmove(items.begin() + to, items.begin() + from, count * sizeof(T));
  } else {
    const std::uint32_t step = to < from ? 1 : UINT32_MAX;
    for (std::uint32_t i = to < from ? 0 : count - 1; i < count; i += step) items[to + i] = items[from + i];
  }
}

/// Moves the element at `from` forward to `to`.
template <class T, std::uint32_t Capacity>
void move_up(Vec<T, Capacity>& items, std::uint32_t from, std::uint32_t to) {
  const T item = items[from];
  shift(items, to, to + 1, from - to);
  items[to] = item;
}

/// False, with the loss counted, if there is no room.
template <class T, std::uint32_t Capacity>
bool insert_at(Env& env, Vec<T, Capacity>& items, std::uint32_t at, T item) {
  if (!items.push(env, item)) return false;
  move_up(items, items.size() - 1, at);
  return true;
}

/// For elements that own nothing.
template <class T, std::uint32_t Capacity>
void erase_at(Env& env, Vec<T, Capacity>& items, std::uint32_t at) {
  shift(items, at + 1, at, items.size() - at - 1);
  items.truncate(env, items.size() - 1);
}

}  // namespace eplc::core
