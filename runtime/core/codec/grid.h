#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "runtime/core/codec/codes.h"

namespace eplc::core::codec {

template <class T>
constexpr T magnitude_of(T value) {
  return value < 0 ? -value : value;
}

/// Exact up to 10^22.
template <class Real = double>
constexpr Real power_of_ten(int exponent) {
  Real power = 1;
  while (exponent-- > 0) power *= 10;
  return power;
}

/// `value` must be in the range of `Integer`.
template <class Integer, class Real>
constexpr Integer nearest(Real value) {
  return static_cast<Integer>(value < 0 ? value - Real{0.5} : value + Real{0.5});
}

/// Wide enough for the cells of a `T` that are worth coding as such.
template <class T>
using CellOf = std::conditional_t<std::is_same_v<T, std::int64_t>, std::int64_t, std::int32_t>;

/// Numbers the values that a column is sent as: decimals, a converter's steps, or the cells of an error bound.
/// A value on the grid is its own cell's, so an error never grows from one link to the next.
struct Grid {
  /// Cell n is `n * step / divisor`: for decimals both are whole, and the one division rounds as a parser does.
  double step = 1;
  double divisor = 1;
  /// How far a value may be from its cell's. With neither, it must be that value to the bit.
  double absolute = 0;
  /// A share of the value, below 1. The cells then grow geometrically.
  double relative = 0;

  static constexpr Grid of_decimals(int digits) { return {1, power_of_ten(digits)}; }
  static constexpr Grid within_share(double share) { return {1, 1, 0, share}; }
  static constexpr Grid within(double bound, bool integers) {
    if (integers)
      return {2 * bound < kWidestStep ? (2.0 * static_cast<std::int64_t>(bound)) + 1 : kWidestStep, 1, bound};
    // A short decimal just under twice the bound, so that values halfway between two cells do not fail by rounding.
    Grid grid{2 * bound * 0.9995, 1, bound};
    for (; grid.step < 100 && grid.divisor < 1e22; grid.divisor *= 10) grid.step *= 10;
    if (grid.step >= 100 && grid.step < kWidestStep) grid.step = static_cast<std::int64_t>(grid.step);
    return grid;
  }

  constexpr bool is_lossy() const { return absolute > 0 || relative > 0; }
  /// For a grid that was read from a file.
  constexpr bool is_sound(bool integers) const {
    const bool has_steps = integers ? step >= 1 && step <= kWidestStep : step > 0 && step < 1e38;
    return has_steps && divisor >= 1 && divisor < 1e38 && absolute >= 0 && absolute < 1e38 && relative >= 0 &&
           relative < 1;
  }

  /// False if no cell will do, as for NaN: the value must then be sent as it is.
  template <class T, class Cell>
  EPLC_INLINE bool find(T value, Cell& cell) const {
    if (relative > 0) return find_geometric(value, cell);
    if constexpr (std::is_integral_v<T>) {
      return find_multiple<Cell>(value, cell);
    } else {
      const T cells = value * static_cast<T>(divisor) / static_cast<T>(step);
      if (!(magnitude_of(cells) < kMostCells<Cell>)) return false;
      cell = nearest<Cell>(cells);
      return admits(value, at<T>(cell));
    }
  }

  /// Any cell is safe: those beyond an integer type give its extremes.
  template <class T, class Cell>
  EPLC_INLINE T at(Cell cell) const {
    if (relative > 0) return at_geometric<T>(cell);
    if constexpr (std::is_integral_v<T>) {
      T value = 0;
      if (!__builtin_mul_overflow(cell, whole_step<Cell>(), &value)) return value;
      return cell < 0 ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max();
    } else {
      return static_cast<T>(cell) * static_cast<T>(step) / static_cast<T>(divisor);
    }
  }

  /// Whether `sent` may stand for `value`. The bound also holds between the shortest decimals of the two, which lie
  /// within half a unit in the last place.
  template <class T>
  EPLC_INLINE bool admits(T value, T sent) const {
    const double size = magnitude_of<double>(value);
    if constexpr (std::is_integral_v<T>) {
      const std::uint64_t error = value < sent ? std::uint64_t(sent) - value : std::uint64_t(value) - sent;
      return static_cast<double>(error) <= absolute + (relative * size);
    } else {
      if (!is_lossy()) return bits_as<WordOf<T>>(value) == bits_as<WordOf<T>>(sent);
      const double error = magnitude_of(double{value} - sent) + (2 * size * std::numeric_limits<T>::epsilon());
      return value == sent || error <= absolute + (relative * size);
    }
  }

 private:
  static constexpr double kWidestStep = 1e15 + 1;
  template <class Cell>
  static constexpr Cell kMostCells = Cell{1} << (sizeof(Cell) == 8 ? 52 : 30);
  static constexpr int kGeometricBits = 30;

  template <class Cell>
  constexpr Cell whole_step() const {
    return sizeof(Cell) == 8 || step < INT32_MAX ? static_cast<Cell>(step) : INT32_MAX;
  }

  template <class Cell>
  EPLC_INLINE bool find_multiple(Cell value, Cell& cell) const {
    const Cell size = whole_step<Cell>();
    const Cell rest = value % size;
    cell = (value / size) + (rest > size / 2 ? 1 : 0) - (rest < -(size / 2) ? 1 : 0);
    return rest == 0 || absolute > 0;
  }

  /// Cells below `first` are the integers themselves; cell `first + k` is `origin + unit * growth^k`. The origin leaves
  /// integers room to be rounded.
  struct Progression {
    std::int64_t first;
    double origin;
    double unit;
    double growth;
  };

  template <class T>
  constexpr Progression progression() const {
    const double share = relative * 0.9995;
    const double growth = (1 + share) / (1 - share);
    if (!std::is_integral_v<T>) return {1, 0, 1e-30, growth};
    const std::int64_t first = share > 1e-9 ? static_cast<std::int64_t>(1 / share) + 1 : 1'000'000'000;
    return {first, 0.5 * static_cast<double>(first), 0.5 * static_cast<double>(first), growth};
  }

  template <class T>
  EPLC_APART T at_geometric(std::int64_t cell) const {
    auto [first, origin, size, growth] = progression<T>();
    const std::uint64_t rank = cell < 0 ? 0 - static_cast<std::uint64_t>(cell) : cell;
    if (rank < static_cast<std::uint64_t>(first)) return static_cast<T>(cell);
    for (std::uint64_t k = rank - first; k != 0; k >>= 1, growth *= growth) size *= (k & 1) != 0 ? growth : 1;
    size += origin;
    constexpr T kLargest = std::numeric_limits<T>::max();
    T value = kLargest;
    if (size < static_cast<double>(kLargest)) value = static_cast<T>(std::is_integral_v<T> ? size + 0.5 : size);
    return static_cast<T>(cell < 0 ? -value : value);
  }

  /// The largest k whose power of `growth` is at most `ratio`, give or take one.
  static std::int64_t logarithm(double ratio, double growth) {
    double squares[kGeometricBits];
    int count = 0;
    for (; count < kGeometricBits && growth <= ratio; growth *= growth) squares[count++] = growth;
    std::int64_t k = 0;
    for (double power = 1; count-- > 0;) {
      if (power * squares[count] > ratio) continue;
      power *= squares[count];
      k |= std::int64_t{1} << count;
    }
    return k;
  }

  template <class T, class Cell>
  EPLC_APART bool find_geometric(T value, Cell& cell) const {
    const auto [first, origin, unit, growth] = progression<T>();
    const double size = magnitude_of<double>(value);
    if (std::is_integral_v<T> ? size < static_cast<double>(first) : size == 0) {
      cell = static_cast<Cell>(value < 0 ? -size : size);
      return true;
    }
    const std::int64_t rank = first + logarithm((size - origin) / unit, growth);
    if (rank >= kMostCells<std::int32_t>) return false;
    cell = static_cast<Cell>(value < 0 ? -rank : rank);
    const Cell outer = value < 0 ? cell - 1 : cell + 1;
    if (const T beyond = at_geometric<T>(outer); beyond == value || !admits(value, at_geometric<T>(cell))) {
      cell = outer;
      return admits(value, beyond);
    }
    return true;
  }
};

/// The fewest decimal digits that spell `value` to the bit with fewer than `limit` cells, or -1.
template <class T>
EPLC_APART int decimal_digits(T value, T limit) {
  constexpr int kMostDigits = sizeof(T) == 8 ? 22 : 10;
  T divisor = 1;
  for (int digits = 0; digits <= kMostDigits && magnitude_of(value) * divisor < limit; ++digits, divisor *= 10) {
    using Cell = std::make_signed_t<WordOf<T>>;
    const T spelt = static_cast<T>(nearest<Cell>(value * divisor)) / divisor;
    if (bits_as<WordOf<T>>(spelt) == bits_as<WordOf<T>>(value)) return digits;
  }
  return -1;
}

}  // namespace eplc::core::codec
