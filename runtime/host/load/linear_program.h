#pragma once

#include <optional>
#include <utility>
#include <vector>

namespace eplc::host {

/// Minimises the cost of bounded variables, where the sum in each row is at least its bound.
class LinearProgram {
 public:
  static constexpr double kUnbounded = 1e30;

  /// Whether this machine has CLP, which the first call loads.
  static bool can_be_solved();

  /// Each gives the number of what it has added.
  int add_variable(double cost, double least, double most);
  int add_row(double least);
  void add_term(int row, int variable, double factor) { terms_[variable].emplace_back(row, factor); }

  /// The variables; nothing if no values keep the rows. Throws `Error` without CLP.
  std::optional<std::vector<double>> solve() const;

 private:
  std::vector<double> costs_;
  std::vector<double> least_;
  std::vector<double> most_;
  std::vector<std::vector<std::pair<int, double>>> terms_;
  std::vector<double> row_least_;
};

}  // namespace eplc::host
