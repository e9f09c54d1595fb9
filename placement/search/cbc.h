#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace eplc::placement {

/// Minimise the cost of variables that lie between 0 and 1, where each row's sum is at most its bound.
struct IntegerProgram {
  struct Variable {
    double cost = 0;
    bool whole = false;
  };
  struct Row {
    std::vector<std::pair<std::size_t, double>> terms;
    double most = 0;
  };

  std::vector<Variable> variables;
  std::vector<Row> rows;
};

struct IntegerSolution {
  /// No solution costs less. It is infinite if there is none.
  double bound = 0;
  /// Empty if none was found.
  std::vector<double> values;
  std::size_t iterations = 0;
};

/// Stops within `gap` of the bound, in units of cost, or after that many nodes of its tree. CBC and the libraries
/// beneath it are slow to load and seldom needed, so the first call loads them.
IntegerSolution solve_with_cbc(const IntegerProgram& program, double gap, int most_nodes);

}  // namespace eplc::placement
