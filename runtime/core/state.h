#pragma once

#include <new>
#include <type_traits>
#include <utility>

#include "runtime/core/row.h"

// State is a tree of plain values that can be moved as bytes. A struct lists its members once, for `dispose` and for
// `Archive`:
//
//   template <class F> void parts(F&& f) { f(count, rows); }
//
// A container has `clear(Env&)` and `archive(Archive&)` instead. Rows in state own their strings and lists.
namespace eplc::core {

struct AnyParts {
  template <class... Parts>
  void operator()(Parts&... /*parts*/) const {}
};

template <class T, class = void>
inline constexpr bool kIsRow = false;
template <class T>
inline constexpr bool kIsRow<T, decltype(T::fields(AnyParts{}, std::declval<T&>()))> = true;

template <class T, class = void>
inline constexpr bool kHasParts = false;
template <class T>
inline constexpr bool kHasParts<T, decltype(std::declval<T&>().parts(AnyParts{}))> = true;

template <class T, class = void>
inline constexpr bool kHasClear = false;
template <class T>
inline constexpr bool kHasClear<T, decltype(std::declval<T&>().clear(std::declval<Env&>()))> = true;

/// Gives back the memory that `state` holds. It must be overwritten before it is used again.
template <class T>
EPLC_INLINE void dispose(Env& env, T& state) {
  if constexpr (kHasClear<T>) {
    state.clear(env);
  } else if constexpr (kHasParts<T>) {
    state.parts([&](auto&... part) { (dispose(env, part), ...); });
  } else if constexpr (kIsRow<T>) {
    release_row(env, state);
  } else if constexpr (std::is_array_v<T>) {
    for (auto& element : state) dispose(env, element);
  } else {
    release(env, state);
  }
}

/// As it was before its first use.
template <class T>
EPLC_INLINE void reset(Env& env, T& state) {
  dispose(env, state);
  new (&state) T();
}

/// Overwrites a kept value with a kept copy of `from`. If there is no room it becomes null.
template <class T>
EPLC_INLINE void assign(Env& env, Nullable<T>& kept, Nullable<T> from) {
  keep(env, from);
  release(env, kept);
  kept = from;
}

/// A value that stays valid, until the next event or timer, when the state that it points into is gone.
template <class T>
EPLC_INLINE Nullable<T> detach(Env& /*env*/, Nullable<T> value) {
  return value;
}
template <class T>
Nullable<View<T>> detach(Env& env, Nullable<View<T>> view) {
  if (!view.present || view.value.size == 0) return view;
  T* copy = env.temporary<T>(view.value.size);
  if (copy == nullptr) return {};
  for (std::uint32_t i = 0; i < view.value.size; ++i) {
    if constexpr (std::is_same_v<T, char>) {
      copy[i] = view.value[i];
    } else {
      copy[i] = detach(env, view.value[i]);
    }
  }
  return View<T>{copy, view.value.size};
}

/// The result of an accumulator that has done its work.
template <class Accumulator>
EPLC_INLINE auto conclude(Env& env, Accumulator& accumulator) {
  const auto result = detach(env, accumulator.result(env));
  dispose(env, accumulator);
  return result;
}

/// A row on its way through a delivery.
template <class Row>
struct Changed {
  Row row;
  Change change = Change::insert;
  template <class F>
  void parts(F&& f) {
    f(row, change);
  }
};

}  // namespace eplc::core
