#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace eplc::placement {

using Numbers = std::vector<double>;

/// Finds the multiples of some columns whose sum is nearest to a target, by Gram-Schmidt orthogonalisation.
class LeastSquares {
 public:
  struct Solution {
    Numbers multiples;
    /// For each multiple: moving it by d, with the others refitted, adds `d * d / spread` to `squares`.
    Numbers spreads;
    /// Of what is left of the target.
    double squares = 0;
  };

  /// If the column is next to a sum of the earlier ones, it is not added, and this gives the position of the one that
  /// has the greatest part in that sum.
  std::optional<std::size_t> add(Numbers column);
  Solution solve(Numbers target) const;

 private:
  /// Takes from `column` its parts along the basis, and returns their sizes.
  Numbers project_out(Numbers& column) const;
  /// The multiples of the columns that add up to these parts.
  Numbers multiples_of(Numbers parts) const;

  std::vector<Numbers> basis_;
  /// Each column in terms of the basis: a triangle.
  std::vector<Numbers> parts_;
};

/// Student's t that holds 95% between its two signs.
double student_t(std::size_t degrees_of_freedom);

}  // namespace eplc::placement
