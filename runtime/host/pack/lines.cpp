#include "runtime/host/pack/lines.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace eplc::host::pack {
namespace {

using core::codec::clamped;
using core::codec::Grid;
using core::codec::nearest;

/// Heights stay exact in a double.
constexpr double kHighest = 1e15;
/// A knot takes about as many bits as this many changes in the slope of the cells.
constexpr std::size_t kBendsPerKnot = 16;

double unit_of(const Grid& grid) { return grid.absolute / 4; }

/// Zero if a value has no cell.
template <class T>
std::size_t count_bends(const Grid& grid, const T* values, std::uint32_t rows) {
  std::size_t bends = 0;
  std::int64_t last = 0;
  std::int64_t slope = 0;
  for (std::uint32_t row = 0; row < rows; ++row) {
    std::int64_t cell = 0;
    if (!(std::abs(static_cast<double>(values[row])) < kHighest * std::min(1.0, unit_of(grid)))) return 0;
    if (!grid.find(values[row], cell)) return 0;
    bends += cell - last != slope ? 1 : 0;
    slope = cell - last;
    last = cell;
  }
  return bends;
}

template <class T>
T value_at_height(double height, double unit) {
  constexpr auto kLargest = static_cast<double>(std::numeric_limits<T>::max());
  constexpr double kMost = std::is_integral_v<T> ? std::min(kLargest, kHighest) : kLargest;
  const double value = clamped(height * unit, std::is_integral_v<T> ? -kMost - 1 : -kMost, kMost);
  return std::is_integral_v<T> ? nearest<T>(value) : static_cast<T>(value);
}

}  // namespace

double Lines::height_at(const Knot& from, const Knot& to, std::uint32_t row) {
  const double rise = static_cast<double>(to.height) - static_cast<double>(from.height);
  return static_cast<double>(from.height) + (rise * (row - from.row) / (to.row - from.row));
}

std::int64_t Lines::extend(const Knot& from, const Knot& to, std::uint32_t row) {
  return nearest<std::int64_t>(clamped(height_at(from, to, row), -kHighest, kHighest));
}

/// A swing filter: each value narrows the slopes that are left, and the line ends at the last row where one of those
/// reaches a whole height. That is at least the next row, since the slack is more than a unit.
template <class T>
Lines::Knot Lines::next_knot(const T* values, std::uint32_t rows, double unit, double slack) const {
  const Knot from = knots_.back();
  Knot knot{from.row + 1};
  double least = -std::numeric_limits<double>::infinity();
  double most = -least;
  for (std::uint32_t row = from.row + 1; row < rows && least <= most; ++row) {
    const double rise = (static_cast<double>(values[row]) / unit) - static_cast<double>(from.height);
    const double run = row - from.row;
    least = std::max(least, (rise - slack) / run);
    most = std::min(most, (rise + slack) / run);
    const double low = std::ceil(least * run);
    const double high = std::floor(most * run);
    if (low <= high) knot = {row, from.height + nearest<std::int64_t>(std::clamp(rise, low, high))};
  }
  return knot;
}

template <class T, class Use>
void Lines::for_each_value(double unit, Use use) const {
  use(0, value_at_height<T>(static_cast<double>(knots_[0].height), unit));
  for (std::size_t i = 1; i < knots_.size(); ++i) {
    for (std::uint32_t row = knots_[i - 1].row + 1; row <= knots_[i].row; ++row) {
      use(row, value_at_height<T>(height_at(knots_[i - 1], knots_[i], row), unit));
    }
  }
}

template <class T>
bool Lines::fit_values(const Grid& grid, const T* values, std::uint32_t rows) {
  const std::size_t most_knots = count_bends(grid, values, rows) / kBendsPerKnot;
  if (most_knots == 0) return false;
  const double unit = unit_of(grid);
  const double slack = (std::is_integral_v<T> ? std::floor(grid.absolute) + 0.49 : 0.99 * grid.absolute) / unit;
  knots_.assign(1, {0, nearest<std::int64_t>(static_cast<double>(values[0]) / unit)});
  while (knots_.back().row + 1 < rows) {
    if (knots_.size() == most_knots) return false;
    knots_.push_back(next_knot(values, rows, unit, slack));
  }
  bool holds = true;
  for_each_value<T>(unit, [&](std::uint32_t row, T value) { holds &= grid.admits(values[row], value); });
  return holds;
}

bool Lines::fit(const Column& column, const eplc_column& values, std::uint32_t rows) {
  bool fits = false;
  with_number_type(column.type, [&](auto zero) {
    fits = values.nulls == nullptr && fit_values(column.grid, static_cast<const decltype(zero)*>(values.values), rows);
  });
  return fits;
}

void Lines::draw(const Column& column, TableBuffer& to, std::size_t position) const {
  with_number_type(column.type, [&](auto zero) {
    using T = decltype(zero);
    for_each_value<T>(unit_of(column.grid), [&](std::uint32_t row, T value) { to.set<T>(position, row, value); });
  });
}

}  // namespace eplc::host::pack
