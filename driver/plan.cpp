#include "driver/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>
#include <utility>

#include "driver/catalogue/monitor_node.h"
#include "driver/cli/commands.h"
#include "driver/cli/shared_options.h"
#include "driver/exit.h"
#include "driver/history/homes.h"
#include "driver/load/arguments.h"
#include "driver/load/solver.h"
#include "driver/placed/wiring.h"
#include "driver/plan_lock.h"
#include "driver/revisions.h"
#include "driver/sample/measure.h"
#include "driver/sample/rehearse.h"
#include "optimizer/bound.h"
#include "optimizer/estimate.h"
#include "optimizer/optimizer.h"
#include "placement/advice/why_not.h"
#include "placement/planner.h"
#include "placement/stages/scale_out.h"
#include "placement/system/system_file.h"
#include "runtime/host/text/words.h"

namespace eplc::driver {
namespace {

struct PlanOptions {
  QueryOptions query;
  SystemOptions system;
  /// Where to write the report; empty for nowhere.
  std::string report;
  bool all = false;
  std::vector<std::string> why_not;
};

void refuse_to_overwrite_input(const std::string& path, const PlanOptions& options) {
  std::vector<std::string> inputs = options.query.files;
  inputs.insert(inputs.end(), options.query.host_headers.begin(), options.query.host_headers.end());
  inputs.insert(inputs.end(), {options.system.file, options.system.lock});
  for (const host::InputFile& file : options.system.sample.files) inputs.push_back(file.path);
  for (const std::string& input : inputs) {
    if (std::error_code absent; std::filesystem::equivalent(path, input, absent))
      throw Failure(Exit::usage,
                    fmt::format("-o: the report would replace the input '{}'; choose another name", input));
  }
}

bool is_page(const std::string& path) {
  return host::has_extension(path, ".html") || host::has_extension(path, ".htm");
}

void write_report(const std::string& path, const placement::Plan& plan) {
  std::ofstream file(path, std::ios::binary);
  file << (is_page(path) ? plan.html : plan.json);
  file.close();
  if (!file) throw Failure(Exit::fault, fmt::format("cannot write '{}': {}", path, std::strerror(errno)));
}

std::vector<placement::Rewriting> rewritings_of(const Program& program) {
  if (!program.written) return {{"none", program.graph}};
  std::vector<placement::Rewriting> all(4);
  all[0] = {"all", program.graph, true};
  all[3] = {"none", written_graph(program)};
  all[1] = {"unshared", optimizer::optimize(all[3].graph, optimizer::Rewrites::unshared), true};
  all[2] = {"exact-streams", optimizer::optimize(all[3].graph, optimizer::Rewrites::exact_streams)};
  return all;
}

std::variant<placement::Choice, placement::Infeasible, placement::Refuted> choose(
    placement::Study& study, const placement::PlanRequest& request) {
  try {
    return placement::make_plan(study, request);
  } catch (const placement::BadQuestion& error) {
    throw Failure(Exit::usage, fmt::format("--why-not: {}", error.what()));
  }
}

/// Plans again, with corrected estimates, for as long as building or running a plan shows that it breaks a limit.
/// If nothing fits, it tries once more with the cloud on Flink.
placement::Choice settle(const placement::Brief& brief, placement::System system, const placement::Lock* lock,
                         const placement::PlanRequest& request) {
  constexpr int kMostRounds = 6;
  std::string explanation;
  for (int round = 1;; ++round) {
    ir::Diagnostics diagnostics;
    const auto study = placement::Study::make(brief, system, lock, diagnostics);
    if (round == 1) report(diagnostics, brief.sources);
    auto outcome = choose(*study, request);
    if (auto* choice = std::get_if<placement::Choice>(&outcome)) return std::move(*choice);
    if (const auto* failure = std::get_if<placement::Infeasible>(&outcome)) {
      std::optional<placement::System> scaled = placement::with_flink_where_needed(system);
      if (explanation.empty()) explanation = failure->explanation;
      if (failure->is_of_job) explanation += "\n  " + failure->explanation;
      if (!scaled) throw Failure(Exit::infeasible, explanation);
      system = std::move(*scaled);
      continue;
    }
    const auto& [reasons, corrections] = std::get<placement::Refuted>(outcome);
    if (round >= kMostRounds)
      throw Failure(Exit::infeasible, fmt::format("no feasible plan was found\n  {}", reasons.front()));
    fmt::print(stderr, "eplc: note: planning again, since an estimate was low: {}\n", reasons.front());
    for (std::size_t node = 0; node < corrections.size(); ++node) system.nodes[node].correction = corrections[node];
  }
}

/// Whether the search would choose what the lock holds anyway.
bool is_idle(const placement::Lock& lock, const placement::Brief& brief, const placement::System& system,
             placement::PlanRequest request) {
  ir::Diagnostics diagnostics;
  const auto study = placement::Study::make(brief, system, nullptr, diagnostics);
  if (diagnostics.has_errors()) return false;
  request.reports = false;
  request.examine = nullptr;
  const auto outcome = choose(*study, request);
  const auto* free = std::get_if<placement::Choice>(&outcome);
  return free != nullptr && std::tie(free->lock.rewrites, free->lock.statements, free->lock.links, free->lock.routes) ==
                                std::tie(lock.rewrites, lock.statements, lock.links, lock.routes);
}

void forget_other_jobs(placement::System& system, const std::set<std::string>& names) {
  const auto is_other = [&](const auto& entry) {
    return names.contains(entry.name) || names.contains(entry.name.substr(0, entry.name.rfind(':'))) ||
           names.contains(entry.name.substr(0, entry.name.find('.')));
  };
  const auto forget = [&](auto&... entries) { (std::erase_if(entries, is_other), ...); };
  forget(system.sources, system.outputs, system.capacities, system.estimates, system.pins, system.secrets);
  for (auto& secret : system.secrets) forget(secret.value.releases);
}

/// With a lock that is in memory, and stays there.
placement::Plan follow(const SystemOptions& options, const placement::Brief& brief, const placement::System& system,
                       const placement::PlanRequest& request) {
  std::optional<placement::Lock> lock = lock_if_sound(options.running.value());
  if (lock && options.amend_lock) options.amend_lock(*lock);
  placement::Choice choice = settle(brief, system, lock ? &*lock : nullptr, request);
  choice.plan.lock = to_json(choice.lock);
  return std::move(choice.plan);
}

void plan(const PlanOptions& options) {
  refuse_to_overwrite_input(options.report, options);
  Program program = load_program(options.query);
  const placement::Plan chosen = plan_program(
      program, options.system, {.page = is_page(options.report), .all = options.all, .why_not = options.why_not});
  record_lock(options.system, chosen);
  if (options.report == "-") return fmt::print("{}", chosen.json);
  if (!options.report.empty()) write_report(options.report, chosen);
  fmt::print("{}", chosen.summary);
}

}  // namespace

ir::Graph written_graph(const Program& program) {
  std::set<std::string> required;
  for (const ir::Node& node : program.graph.nodes) {
    if (const auto* source = std::get_if<ir::Source>(&node.op); source != nullptr && !source->optional)
      required.insert(source->name);
  }
  ir::Graph graph = program.written.value();
  for (ir::Node& node : graph.nodes) {
    if (auto* source = std::get_if<ir::Source>(&node.op)) source->optional &= !required.contains(source->name);
  }
  return graph;
}

placement::Plan plan_program(Program& program, const SystemOptions& options, placement::PlanRequest request,
                             const Build& build) {
  ir::Sources& sources = program.sources;
  ir::Diagnostics diagnostics;
  auto system = placement::read_system(read_source(options.file, sources), sources, diagnostics);
  if (system) {
    check_wiring(*system, diagnostics);
    fit_to_catalogue(program, *system);
    house_stores(program.graph, *system, diagnostics);
  }
  report(diagnostics, sources);
  forget_other_jobs(*system, options.other_jobs);
  const auto workload_of = [&](const placement::Deployment& deployment) {
    return placement::Workload{
        optimizer::estimate(deployment.graph, deployment.declarations, measure(program, deployment, options.sample)),
        optimizer::bound(deployment.graph, deployment.declarations, sources)};
  };
  const placement::Brief brief{rewritings_of(program), sources, workload_of, solve_shedding};
  request.goal = options.goal.value_or(placement::Goal{});
  request.objective = options.objective;
  request.examine = [&](placement::Plan& plan, const ir::Graph& graph) {
    program.graph = graph;
    wire(plan, *system);
    wire_load(program, plan, *system);
    placement::Evidence evidence = rehearse(program, plan, options.sample);
    plan.history.ms = std::llround(std::ceil(system->history_s.value_or(0) * 1000));
    if (build) keep_history(plan, program, Firmware::as_it_is);
    if (build) build(plan, evidence);
    return evidence;
  };
  if (options.running) return follow(options, brief, *system, request);
  const std::optional<placement::Lock> lock = lock_to_keep(options, sources);
  // Compiling the same files into the same folder again gives the same report.
  const bool is_bound =
      lock && !(build && options.sample.files.empty() && is_idle(*lock, brief, system.value(), request));
  placement::Choice choice = settle(brief, system.value(), is_bound ? &*lock : nullptr, request);
  if (!options.lock.empty() && request.reports) {
    // A kept plan is still the one that was asked for then.
    if (lock) std::tie(choice.lock.place, choice.lock.objective) = std::tie(lock->place, lock->objective);
    choice.plan.lock = complete_lock(std::move(choice.lock), program, choice.plan);
  }
  return std::move(choice.plan);
}

Command plan_command() {
  Command command{"plan",
                  "Choose where each operator runs, and explain why",
                  {"eplc plan steps.epl --system wrist.json -o plan.html",
                   "eplc plan steps.epl --system wrist.json --sample Accel=walk.csv",
                   "eplc plan steps.epl --system wrist.json --why-not steps:aggregate@phone"}};
  auto& options = command.runs<PlanOptions>(plan);
  add_queries(command, options.query).required();
  add_catalogue(command, options.query.catalogue);
  add_system(command, options.system).required();
  add_time(command, options.system.sample);
  command.text("-o", "FILE", "Write the report, as .json or .html; - prints the JSON", options.report);
  command.flag("--all", "List every candidate", options.all);
  command.texts("--why-not", "OPERATOR@NODE", "Explain why an operator does not run on a node", options.why_not);
  return command;
}

}  // namespace eplc::driver
