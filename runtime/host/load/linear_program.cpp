#include "runtime/host/load/linear_program.h"

#include <memory>

#include "runtime/host/load/clp.h"

namespace eplc::host {
namespace {

const Clp& clp() {
  static const Clp library;
  return library;
}

}  // namespace

bool LinearProgram::can_be_solved() {
  static const bool is_loaded = [] {
    try {
      clp();
      return true;
    } catch (const Error&) {
      return false;
    }
  }();
  return is_loaded;
}

int LinearProgram::add_variable(double cost, double least, double most) {
  costs_.push_back(cost);
  least_.push_back(least);
  most_.push_back(most);
  terms_.emplace_back();
  return static_cast<int>(costs_.size()) - 1;
}

int LinearProgram::add_row(double least) {
  row_least_.push_back(least);
  return static_cast<int>(row_least_.size()) - 1;
}

std::optional<std::vector<double>> LinearProgram::solve() const {
  std::vector<int> starts{0};
  std::vector<int> rows;
  std::vector<double> factors;
  for (const auto& column : terms_) {
    for (const auto& [row, factor] : column) {
      rows.push_back(row);
      factors.push_back(factor);
    }
    starts.push_back(static_cast<int>(rows.size()));
  }
  const Clp& solver = clp();
  const std::unique_ptr<void, void (*)(void*)> model(solver.Clp_newModel(), solver.Clp_deleteModel);
  solver.Clp_setLogLevel(model.get(), 0);
  solver.Clp_setPrimalTolerance(model.get(), 1e-9);
  solver.Clp_loadProblem(model.get(), static_cast<int>(costs_.size()), static_cast<int>(row_least_.size()),
                         starts.data(), rows.data(), factors.data(), least_.data(), most_.data(), costs_.data(),
                         row_least_.data(), nullptr);
  solver.Clp_dual(model.get(), 0);
  if (solver.Clp_status(model.get()) != 0) return std::nullopt;
  const double* values = solver.Clp_getColSolution(model.get());
  return std::vector<double>(values, values + costs_.size());
}

}  // namespace eplc::host
