#pragma once

#include <cstdint>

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
