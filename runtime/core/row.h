#pragma once

#include <cstdint>

#include "runtime/core/compare.h"
#include "runtime/core/env.h"
#include "runtime/core/value.h"

// A row is a struct of `Nullable` fields that can visit the same field of several rows at once:
//
//   struct Accel {
//     Short x, y;
//     template <class F, class... R> static void fields(F&& f, R&... r) { f(r.x...); f(r.y...); }
//   };
namespace eplc::core {

/// A delivery is any number of changes and then an `End`. A row is inserted before it is removed.
enum class Change : std::uint8_t { insert, remove };

enum class End : std::uint8_t {
  delivery,
  /// A delivery that an aggregate reports even if it was empty.
  forced,
  /// Not a delivery: output is due.
  tick,
};

/// The row without columns.
struct Unit {
  template <class F, class... R>
  static void fields(F&& /*f*/, R&... /*r*/) {}
};

/// The row of one value.
template <class T>
struct Single {
  T value;
  template <class F, class... R>
  EPLC_INLINE static void fields(F&& f, R&... r) {
    f(r.value...);
  }
};

/// Value by value. A copy of the whole would load across stores that have just been made, and wait for them.
template <class Row>
EPLC_INLINE void assign_row(Row& row, const Row& from) {
  Row::fields(
      [](auto& to, const auto& field) EPLC_INLINE_LAMBDA {
        to.value = field.value;
        to.present = field.present;
      },
      row, from);
}

template <class Row>
EPLC_INLINE Row copy_row(const Row& from) {
  Row row;
  assign_row(row, from);
  return row;
}

template <class Row>
EPLC_INLINE bool same_row(const Row& a, const Row& b) {
  bool same = true;
  Row::fields([&](const auto& x, const auto& y) { same = same && identical(x, y); }, a, b);
  return same;
}

template <class Row>
EPLC_INLINE std::uint32_t hash_row(const Row& row) {
  std::uint64_t seed = 0;
  Row::fields([&](const auto& field) { seed = hash(seed, field); }, row);
  return finish_hash(seed);
}

/// Field by field; bit n of `descending` reverses field n.
template <class Row>
EPLC_INLINE int compare_rows(const Row& a, const Row& b, std::uint64_t descending = 0) {
  int order = 0;
  Row::fields(
      [&](const auto& x, const auto& y) {
        if (order == 0) order = (descending & 1) != 0 ? compare(y, x) : compare(x, y);
        descending >>= 1;
      },
      a, b);
  return order;
}

template <class T>
EPLC_INLINE void release(Env& /*env*/, const T& /*value*/) {}

/// Gives back what `keep` took.
template <class T>
void release(Env& env, const Nullable<View<T>>& view) {
  if (view.value.size == 0) return;
  if constexpr (sizeof(T) > 1) {
    for (const T& element : view.value) release(env, element);
  }
  env.release(view.value.data, view.value.size * sizeof(T));
}

template <class T>
EPLC_INLINE bool keep(Env& /*env*/, T& /*value*/) {
  return true;
}

/// Points a string or list at a copy that state owns. If there is no room it counts the loss and leaves null.
template <class T>
bool keep(Env& env, Nullable<View<T>>& view) {
  const View<T> from = view.present ? view.value : View<T>{};
  view.value = {};
  if (from.size == 0) return true;
  auto* copy = static_cast<T*>(env.allocate(from.size * sizeof(T)));
  bool kept = copy != nullptr;
  if (kept) {
    __builtin_memcpy(copy, from.data, from.size * sizeof(T));
    for (std::uint32_t i = 0; i < from.size; ++i) kept &= keep(env, copy[i]);
    view.value = {copy, from.size};
    if (kept) return true;
    release(env, view);
  } else {
    env.lose(EPLC_LOSS_TEXT_TOO_LONG);
  }
  view = {};
  return false;
}

template <class Row>
EPLC_INLINE void release_row(Env& env, const Row& row) {
  Row::fields([&](const auto& field) { release(env, field); }, row);
}

/// Keeps every field, or none.
template <class Row>
EPLC_INLINE bool keep_row(Env& env, Row& row) {
  bool kept = true;
  Row::fields([&](auto& field) { kept &= keep(env, field); }, row);
  if (EPLC_UNLIKELY(!kept)) {
    release_row(env, row);
    row = {};
  }
  return kept;
}

/// Overwrites a kept row with a kept copy of `from`, which may point into it. If there is no room it stays as it was.
template <class Row>
EPLC_INLINE bool replace_row(Env& env, Row& kept, const Row& original) {
  Row from = copy_row(original);
  if (!keep_row(env, from)) return false;
  release_row(env, kept);
  assign_row(kept, from);
  return true;
}

}  // namespace eplc::core
