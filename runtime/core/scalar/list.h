#pragma once

#include <cstdint>

#include "runtime/core/compare.h"
#include "runtime/core/env.h"
#include "runtime/core/scalar/null.h"
#include "runtime/core/storage/sort.h"
#include "runtime/core/value.h"

namespace eplc::core {

template <class Result>
Result list_make(Env& /*env*/) {
  return {{}, true};
}

template <class Result, class Element, class... More>
Result list_make(Env& env, Element first, More... more) {
  const Element elements[] = {first, more...};
  constexpr std::uint32_t kSize = 1 + sizeof...(More);
  auto* list = env.temporary<Element>(kSize);
  if (list == nullptr) return {};
  __builtin_memcpy(list, elements, sizeof elements);
  return View<Element>{list, kSize};
}

template <class Element>
EPLC_INLINE Int list_size(List<Element> list) {
  return {static_cast<std::int32_t>(list.value.size), list.present};
}

template <class Element>
EPLC_INLINE Element list_at(List<Element> list, Int position) {
  const auto at = static_cast<std::uint32_t>(position.value);
  return all_present(list, position) && at < list.value.size ? list.value[at] : Element{};
}

template <class Element>
List<Element> list_append(Env& env, List<Element> list, Element last) {
  const std::uint32_t size = list.present ? list.value.size : 0;
  auto* longer = env.temporary<Element>(size + 1);
  if (longer == nullptr) return {};
  for (std::uint32_t i = 0; i < size; ++i) longer[i] = list.value[i];
  longer[size] = last;
  return View<Element>{longer, size + 1};
}

/// A heap sort, which needs no more room; breaking ties by position makes it stable.
template <class Element>
List<Int> list_order(Env& env, List<Element> list) {
  const std::uint32_t size = list.value.size;
  if (!list.present || size == 0) return {{}, list.present};
  auto* order = env.temporary<Int>(size);
  if (order == nullptr) return {};
  const auto less = [&](Int a, Int b) {
    const int sign = compare(list.value[a.value], list.value[b.value]);
    return sign != 0 ? sign < 0 : a.value < b.value;
  };
  for (std::uint32_t i = 0; i < size; ++i) order[i] = Int(static_cast<std::int32_t>(i));
  heap_sort(order, size, less);
  return View<Int>{order, size};
}

}  // namespace eplc::core
