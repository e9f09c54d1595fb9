#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/eplc.h"
#include "runtime/core/value.h"

// Values as the C interface has them, and back.
namespace eplc::core {

template <class Value, class T>
EPLC_INLINE Value from_c(T value, bool null) {
  return {value, !null};
}
template <class Value>
EPLC_INLINE Value from_c(eplc_text text, bool null) {
  return null ? Value() : Value(Text{text.data, text.size});
}
template <class Value>
EPLC_INLINE Value from_c(eplc_list list, bool null) {
  return null ? Value() : Value({static_cast<decltype(Value().value.data)>(list.data), list.size});
}

/// Row `i` of a column of C type `T`. Without `Nulls` the bitmap is not looked at.
template <class Value, class T, bool Nulls>
EPLC_INLINE Value from_column(const eplc_column& column, std::size_t i) {
  const bool null = Nulls && column.nulls != nullptr && (column.nulls[i / 8] >> i % 8 & 1) != 0;
  return from_c<Value>(static_cast<const T*>(column.values)[i], null);
}

template <class T>
EPLC_INLINE void to_c(Nullable<T> from, T& value, bool& null) {
  value = from.present ? from.value : T();
  null = !from.present;
}
template <class T, class CView>
EPLC_INLINE void to_c(Nullable<View<T>> from, CView& view, bool& null) {
  view = from.present ? CView{from.value.data, from.value.size} : CView{};
  null = !from.present;
}

}  // namespace eplc::core
