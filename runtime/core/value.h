#pragma once

#include <cstddef>
#include <cstdint>

// The per-event path must stay one function even at -Os, so that null flags fold away. Without
// optimization nothing folds, and inlining would only take the compiler's time.
#ifdef __OPTIMIZE__
#define EPLC_INLINE_LAMBDA __attribute__((always_inline))
#else
#define EPLC_INLINE_LAMBDA
#endif
#define EPLC_INLINE inline EPLC_INLINE_LAMBDA
#define EPLC_APART __attribute__((noinline))
#define EPLC_COLD __attribute__((cold, noinline))
#define EPLC_UNLIKELY(condition) __builtin_expect(static_cast<bool>(condition), 0)

// Before a loop whose turns do not depend on each other; and before one that is best left as it is written.
#ifdef __clang__
#define EPLC_VECTOR_LOOP _Pragma("clang loop vectorize(assume_safety) interleave_count(1) unroll(disable)")
#define EPLC_SCALAR_LOOP _Pragma("clang loop vectorize(disable) unroll(disable)")
#else
#define EPLC_VECTOR_LOOP _Pragma("GCC ivdep")
#define EPLC_SCALAR_LOOP
#endif

namespace eplc::core {

using Time = std::int64_t;
inline constexpr Time kNever = INT64_MAX;

constexpr Time earliest(Time a, Time b) { return a < b ? a : b; }
constexpr Time latest(Time a, Time b) { return a > b ? a : b; }

/// A value or null; `{}` is null. The `value` of a null is valid to read, and means nothing.
template <class T>
struct Nullable {
  T value{};
  bool present = false;

  constexpr Nullable() = default;
  constexpr Nullable(T initial, bool is_present = true) : value(initial), present(is_present) {}
};

/// Elements that someone else owns. State copies them with `keep`.
template <class T>
struct View {
  const T* data = nullptr;
  std::uint32_t size = 0;

  constexpr const T* begin() const { return data; }
  constexpr const T* end() const { return data + size; }
  constexpr const T& operator[](std::uint32_t i) const { return data[i]; }
};

/// UTF-8.
using Text = View<char>;

using Boolean = Nullable<bool>;
using Byte = Nullable<std::int8_t>;
using Short = Nullable<std::int16_t>;
using Int = Nullable<std::int32_t>;
using Long = Nullable<std::int64_t>;
using Float = Nullable<float>;
using Double = Nullable<double>;
using String = Nullable<Text>;
/// The JSON text of a value whose type is not known until it arrives.
using Dynamic = String;
/// `List<Int>`.
template <class Element>
using List = Nullable<View<Element>>;

template <std::size_t N>
constexpr String text(const char (&literal)[N]) {
  return Text{literal, N - 1};
}

/// Whether a condition lets a row through.
EPLC_INLINE constexpr bool holds(Boolean condition) { return condition.present & condition.value; }

/// A null count is none.
constexpr int count_of(Int count) { return count.present ? count.value : 0; }

template <class To, class From>
EPLC_INLINE To bits_as(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

}  // namespace eplc::core
