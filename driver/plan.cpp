#include "driver/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <utility>

#include "driver/exit.h"
#include "optimizer/bound.h"
#include "optimizer/estimate.h"
#include "placement/planner.h"
#include "placement/system/system_file.h"

namespace eplc::driver {
namespace {

placement::Goal goal_of(const SystemOptions& options) {
  using Kind = placement::Goal::Kind;
  switch (options.place) {
    case SystemOptions::Place::cheapest:
      return {Kind::cheapest};
    case SystemOptions::Place::first:
      return {Kind::first};
    case SystemOptions::Place::last:
      return {Kind::last};
    case SystemOptions::Place::random:
      return {Kind::random, options.seed};
  }
  throw ir::Bug("no such placement");
}

bool has_extension(const std::string& path, std::string_view extension) {
  return std::ranges::equal(std::filesystem::path(path).extension().string(), extension, {},
                            [](unsigned char c) { return std::tolower(c); });
}

void refuse_to_overwrite_input(const std::string& path, const PlanOptions& options) {
  std::vector<std::string> inputs = options.query.files;
  inputs.insert(inputs.end(), options.query.host_headers.begin(), options.query.host_headers.end());
  inputs.push_back(options.system.file);
  for (const std::string& input : inputs) {
    if (std::error_code absent; std::filesystem::equivalent(path, input, absent))
      throw Failure(Exit::usage,
                    fmt::format("-o: the report would replace the input '{}'; choose another name", input));
  }
}

void write_report(const std::string& path, const placement::Plan& plan) {
  std::ofstream file(path, std::ios::binary);
  file << (has_extension(path, ".html") || has_extension(path, ".htm") ? plan.html : plan.json);
  file.close();
  if (!file) throw Failure(Exit::fault, fmt::format("cannot write '{}': {}", path, std::strerror(errno)));
}

}  // namespace

placement::Plan plan_program(Program& program, const SystemOptions& options, bool all) {
  ir::Sources& sources = program.sources;
  ir::Diagnostics diagnostics;
  const auto checked = [&](auto result) {
    report(std::exchange(diagnostics, {}), sources);
    return std::move(result).value();
  };
  const auto system = checked(placement::read_system(read_source(options.file, sources), sources, diagnostics));
  const auto deployment = checked(placement::deploy(program.graph, system, sources, diagnostics));
  const ir::Estimates estimates = optimizer::estimate(deployment.graph, deployment.declarations);
  const ir::Bounds bounds = optimizer::bound(deployment.graph, deployment.declarations, sources);
  const auto problem = checked(placement::make_problem(deployment, estimates, bounds, sources, diagnostics));
  auto outcome = placement::make_plan(problem, {goal_of(options), all});
  if (const auto* failure = std::get_if<placement::Infeasible>(&outcome)) {
    throw Failure(Exit::infeasible, failure->explanation);
  }
  return std::get<placement::Plan>(std::move(outcome));
}

void plan(const PlanOptions& options) {
  refuse_to_overwrite_input(options.report, options);
  Program program = load_program(options.query);
  const placement::Plan chosen = plan_program(program, options.system, options.all);
  if (options.report == "-") return fmt::print("{}", chosen.json);
  if (!options.report.empty()) write_report(options.report, chosen);
  fmt::print("{}", chosen.summary);
}

}  // namespace eplc::driver
