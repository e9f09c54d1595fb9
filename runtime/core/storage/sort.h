#pragma once

#include <cstdint>

namespace eplc::core {

/// Puts `item` into the hole at `hole` of a heap whose greatest item is first.
template <class T, class Less>
void sift_down(T* heap, std::uint32_t size, std::uint32_t hole, T item, Less less) {
  while (hole < size / 2) {
    std::uint32_t child = (2 * hole) + 1;
    if (child + 1 < size && less(heap[child], heap[child + 1])) ++child;
    if (!less(item, heap[child])) break;
    heap[hole] = heap[child];
    hole = child;
  }
  heap[hole] = item;
}

/// Takes the last of `size` items into the heap before it.
template <class T, class Less>
void sift_up(T* heap, std::uint32_t size, Less less) {
  std::uint32_t hole = size - 1;
  const T item = heap[hole];
  for (; hole > 0 && less(heap[(hole - 1) / 2], item); hole = (hole - 1) / 2) heap[hole] = heap[(hole - 1) / 2];
  heap[hole] = item;
}

/// Sorts in place, without recursion or more memory.
template <class T, class Less>
void heap_sort(T* items, std::uint32_t size, Less less) {
  for (std::uint32_t i = size / 2; i-- > 0;) sift_down(items, size, i, items[i], less);
  for (std::uint32_t end = size; end-- > 1;) {
    const T last = items[end];
    items[end] = items[0];
    sift_down(items, end, 0, last, less);
  }
}

/// The same, but quicker for a few items.
template <class T, class Less>
void sort(T* items, std::uint32_t size, Less less) {
  constexpr std::uint32_t kFew = 24;
  if (size > kFew) return heap_sort(items, size, less);
  for (std::uint32_t i = 1; i < size; ++i) {
    const T item = items[i];
    std::uint32_t at = i;
    for (; at > 0 && less(item, items[at - 1]); --at) items[at] = items[at - 1];
    items[at] = item;
  }
}

}  // namespace eplc::core
