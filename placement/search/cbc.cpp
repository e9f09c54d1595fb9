#include "placement/search/cbc.h"

#include <coin/Cbc_C_Interface.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <cfloat>
#include <cmath>
#include <map>
#include <memory>

#include "ir/diagnostics.h"

namespace eplc::placement {
namespace {

void* cbc_symbol(const char* name) {
  static void* const library = dlopen(EPLC_CBC_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
  void* symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol == nullptr) throw ir::Bug(fmt::format("cannot load {} from {}; install CBC 2.10", name, EPLC_CBC_LIBRARY));
  return symbol;
}

#define CBC(function) reinterpret_cast<decltype(&Cbc_##function)>(cbc_symbol("Cbc_" #function))

void load(Cbc_Model* model, const IntegerProgram& program) {
  std::vector<std::map<int, double>> columns(program.variables.size());
  std::vector<double> most;
  for (const IntegerProgram::Row& row : program.rows) {
    for (const auto& [variable, factor] : row.terms) columns[variable][static_cast<int>(most.size())] += factor;
    most.push_back(row.most);
  }
  std::vector<CoinBigIndex> starts{0};
  std::vector<int> rows;
  std::vector<double> factors;
  std::vector<double> costs;
  for (std::size_t variable = 0; variable < columns.size(); ++variable) {
    for (const auto& [row, factor] : columns[variable]) {
      if (factor == 0) continue;
      rows.push_back(row);
      factors.push_back(factor);
    }
    starts.push_back(static_cast<CoinBigIndex>(rows.size()));
    costs.push_back(program.variables[variable].cost);
  }
  const std::vector<double> ones(costs.size(), 1);
  CBC(loadProblem)(model, costs.size(), most.size(), starts.data(), rows.data(), factors.data(), nullptr, ones.data(),
                   costs.data(), nullptr, most.data());
  const auto set_integer = CBC(setInteger);
  for (std::size_t variable = 0; variable < costs.size(); ++variable) {
    if (program.variables[variable].whole) set_integer(model, variable);
  }
}

}  // namespace

IntegerSolution solve_with_cbc(const IntegerProgram& program, double gap, int most_nodes) {
  const std::unique_ptr<Cbc_Model, decltype(&Cbc_deleteModel)> owner(CBC(newModel)(), CBC(deleteModel));
  Cbc_Model* model = owner.get();
  load(model, program);
  CBC(setLogLevel)(model, 0);
  // Nothing bounds the work of preprocessing, of most cuts, or of strong branching.
  const std::map<std::string, std::string> parameters{{"log", "0"},
                                                      {"slog", "0"},
                                                      {"preprocess", "off"},
                                                      {"cuts", "off"},
                                                      {"heuristics", "off"},
                                                      {"strong", "0"},
                                                      {"trust", "0"},
                                                      {"increment", "0"},
                                                      {"allowableGap", fmt::format("{}", gap)},
                                                      {"maxNodes", fmt::format("{}", most_nodes)}};
  for (const auto& [name, value] : parameters) CBC(setParameter)(model, name.c_str(), value.c_str());
  CBC(solve)(model);
  IntegerSolution solution{.iterations =
                               static_cast<std::size_t>(CBC(getIterationCount)(model) + CBC(getNodeCount)(model))};
  if (CBC(isProvenInfeasible)(model) != 0) {
    solution.bound = INFINITY;
    return solution;
  }
  solution.bound = CBC(isAbandoned)(model) != 0 ? -INFINITY : CBC(getBestPossibleObjValue)(model);
  if (const double* values = CBC(bestSolution)(model)) {
    solution.values.assign(values, values + program.variables.size());
    // It takes what is within the gap for optimal.
    solution.bound = std::min(solution.bound, CBC(getObjValue)(model) - gap);
  }
  return solution;
}

#undef CBC

}  // namespace eplc::placement
