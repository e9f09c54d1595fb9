#pragma once

#include <cstddef>
#include <limits>
#include <vector>

namespace eplc::placement {

inline constexpr double kInfinite = std::numeric_limits<double>::infinity();

/// Gives truth values to variables so that the penalties incurred are least: a minimum cut, by Dinic's algorithm.
class MinCut {
 public:
  using Variable = std::size_t;
  static constexpr Variable kTrue = 0;
  static constexpr Variable kFalse = 1;

  Variable add_variable();
  /// Incurs `penalty`, which is not negative and may be infinite, if `when` is true and `unless` is false.
  void penalise(Variable when, Variable unless, double penalty);

  /// The least total. If it is finite, `value` then gives the assignment with the fewest true variables.
  double solve();
  bool value(Variable variable) const { return level_[variable] >= 0; }
  /// How many arcs it has looked at.
  std::size_t steps() const { return steps_; }

 private:
  /// Arcs come in pairs, each the other's reverse.
  struct Arc {
    Variable to;
    double room;
  };

  bool find_levels();
  double push(Variable from, double most);

  std::vector<Arc> arcs_;
  std::vector<std::vector<std::size_t>> leaving_{2};
  std::vector<int> level_;
  std::vector<std::size_t> tried_;
  std::size_t steps_ = 0;
};

}  // namespace eplc::placement
