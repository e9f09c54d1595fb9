#include "placement/calibration/least_squares.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace eplc::placement {
namespace {

/// People round what they type to about four digits, so a smaller difference between columns is noise.
constexpr double kLeastNewShare = 1e-3;

double dot(const Numbers& a, const Numbers& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }
double length_of(const Numbers& numbers) { return std::sqrt(dot(numbers, numbers)); }

}  // namespace

Numbers LeastSquares::project_out(Numbers& column) const {
  Numbers parts;
  for (const Numbers& direction : basis_) {
    const double part = parts.emplace_back(dot(direction, column));
    for (std::size_t row = 0; row < column.size(); ++row) column[row] -= part * direction[row];
  }
  return parts;
}

Numbers LeastSquares::multiples_of(Numbers parts) const {
  for (std::size_t column = parts.size(); column-- > 0;) {
    parts[column] /= parts_[column][column];
    for (std::size_t row = 0; row < column; ++row) parts[row] -= parts[column] * parts_[column][row];
  }
  return parts;
}

std::optional<std::size_t> LeastSquares::add(Numbers column) {
  const double whole = length_of(column);
  Numbers parts = project_out(column);
  const double rest = length_of(column);
  if (rest <= kLeastNewShare * whole) {
    Numbers shares = multiples_of(parts);
    for (std::size_t i = 0; i < shares.size(); ++i) shares[i] = std::abs(shares[i]) * length_of(parts_[i]);
    return std::ranges::max_element(shares) - shares.begin();
  }
  for (double& value : column) value /= rest;
  basis_.push_back(std::move(column));
  parts.push_back(rest);
  parts_.push_back(std::move(parts));
  return std::nullopt;
}

LeastSquares::Solution LeastSquares::solve(Numbers target) const {
  Solution solution{.multiples = multiples_of(project_out(target)), .spreads = Numbers(basis_.size())};
  solution.squares = dot(target, target);
  for (std::size_t direction = 0; direction < basis_.size(); ++direction) {
    Numbers unit(basis_.size());
    unit[direction] = 1;
    const Numbers inverse = multiples_of(unit);
    for (std::size_t i = 0; i < inverse.size(); ++i) solution.spreads[i] += inverse[i] * inverse[i];
  }
  return solution;
}

double student_t(std::size_t degrees_of_freedom) {
  constexpr std::array kFew{12.706, 4.303, 3.182, 2.776, 2.571};
  if (degrees_of_freedom <= kFew.size()) return kFew.at(degrees_of_freedom - 1);
  // The first terms of its expansion around the normal distribution.
  const auto n = static_cast<double>(degrees_of_freedom);
  return 1.96 + (2.372 / n) + (2.823 / (n * n)) + (2.556 / (n * n * n));
}

}  // namespace eplc::placement
