// `eplc run --add` and `--remove`: a program and a plan for each set of files, all made before the first event.
#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <filesystem>

#include "driver/build_choice.h"
#include "driver/change/planning.h"
#include "driver/exit.h"
#include "driver/placed/fed_sources.h"
#include "driver/plan.h"
#include "driver/simulation/simulate.h"
#include "frontend/op/op_file.h"
#include "ir/verifier.h"
#include "ir/walk.h"
#include "optimizer/optimizer.h"
#include "placement/lock/keeping.h"
#include "placement/system/quantity.h"

namespace eplc::driver {
namespace {

/// The queries that run from a time on.
struct Job {
  core::Time from = 0;
  std::vector<std::string> files;
  Program program = {};
  /// The program's graph before it was optimized.
  ir::Graph written = {};
  placement::Plan plan = {};
};

void apply_change(const QueryChange& change, std::vector<std::string>& files) {
  const auto found = std::ranges::find_if(files, [&](const std::string& file) {
    std::error_code absent;
    return std::filesystem::equivalent(file, change.file, absent);
  });
  if (change.adds != (found == files.end())) {
    throw Failure(Exit::usage, fmt::format("--{}: '{}' is {} running at {}", change.adds ? "add" : "remove",
                                           change.file, change.adds ? "already" : "not", change.time));
  }
  change.adds ? files.push_back(change.file) : void(files.erase(found));
}

/// The changes of one time are one change, whose removals come first.
std::deque<Job> jobs_of(const RunOptions& options) {
  std::vector<QueryChange> changes = options.changes;
  std::ranges::stable_sort(changes, {}, [](const QueryChange& change) { return std::pair(change.time, change.adds); });
  std::deque<Job> jobs{{.files = options.query.files}};
  for (const QueryChange& change : changes) {
    if (jobs.size() == 1 || jobs.back().from != change.time) jobs.push_back({change.time, jobs.back().files});
    apply_change(change, jobs.back().files);
  }
  return jobs;
}

void load_job(Job& job, QueryOptions query, const host::InputOptions& input) {
  query.files = job.files;
  const bool optimizes = std::exchange(query.optimize, false);
  job.program = load_program(query);
  require_fed_sources(job.program.graph, input);
  job.written = job.program.graph;
  if (optimizes) job.program.graph = optimizer::optimize_apart(job.written);
  ir::verify(job.program.graph);
}

/// What a system file can call the parts of a program.
std::set<std::string> names_in(const ir::Graph& graph, const ir::Sources& sources) {
  const std::vector<std::string> statements = placement::statement_names(graph, sources);
  std::set<std::string> names(statements.begin(), statements.end());
  for (const ir::Statement& statement : graph.statements) names.insert(sources.cite(statement.where));
  for (const ir::Node& node : graph.nodes) {
    if (const auto* source = std::get_if<ir::Source>(&node.op)) names.insert(source->name);
  }
  return names;
}

/// Those of the first program are called when the run starts.
void refuse_new_host_sources(const ir::Graph& first, const ir::Graph& later) {
  const auto generated = [](const ir::Graph& graph) {
    std::set<std::string> names;
    for (const ir::Node& node : graph.nodes) {
      if (const auto* source = std::get_if<ir::Source>(&node.op); source && source->generator)
        names.insert(source->name);
    }
    return names;
  };
  if (!std::ranges::includes(generated(first), generated(later)))
    throw Failure(Exit::fault, "--add cannot start a host source; select it in a file that runs from the start");
}

void check_succession(const Program& running, const Layout& before, const Job& next, const Layout& after) {
  if (const auto hazard = find_hazard(next.program, before, after))
    throw Failure(Exit::fault, fmt::format("the change at {} is refused: {}", next.from, *hazard));
  ir::Diagnostics diagnostics;
  for (const auto& [statement, where] : find_unkept(running, before, next.program, after)) {
    diagnostics.error(where, fmt::format("the change at {} would reset the state of this statement", next.from),
                      "its readers decide what it stores; try --no-optimize, or run them from the start");
  }
  report(diagnostics, next.program.sources);
}

class ChangingRun {
 public:
  explicit ChangingRun(const RunOptions& options) : options_(options), jobs_(jobs_of(options)) {
    for (Job& job : jobs_) {
      load_job(job, options.query, options.input);
      refuse_new_host_sources(jobs_.front().written, job.written);
      all_names_.merge(names_in(job.written, job.program.sources));
    }
  }

  void run() {
    std::vector<simulation::Stage> stages;
    Layout running;
    for (Job& job : jobs_) {
      job.plan = plan_of(job.program, stages.empty() ? nullptr : &stages.back().plan, running);
      const Layout before = std::exchange(running, layout_of(job.program, job.plan));
      if (!stages.empty()) check_succession(stages.back().program, before, job, running);
      job.program.is_brief = is_brief(job.program, job.plan, options_);
      stages.emplace_back(job.program, job.plan, job.from);
    }
    simulate(stages, options_,
             [&](std::size_t at, core::Time from, core::Time until) { print_energy(at, from, until); });
  }

 private:
  /// For a plan that follows none.
  SystemOptions system_for(const Program& program) const {
    SystemOptions system = options_.system;
    system.running = "";
    system.other_jobs = all_names_;
    for (const std::string& own : names_in(program.graph, program.sources)) system.other_jobs.erase(own);
    return system;
  }

  /// Planned as a change of running nodes is.
  placement::Plan plan_of(Program& program, const placement::Plan* earlier, const Layout& running) const {
    if (options_.system.file.empty()) {
      placement::Device local{.name = "local", .symbol = "local", .graph = program.graph};
      local.profile.target = placement::Target::cloud;
      return {.devices = {std::move(local)}};
    }
    SystemOptions system = system_for(program);
    if (earlier == nullptr) return plan_program(program, system, {.reports = false});
    system.running = earlier->lock;
    return plan_change(program, running, std::move(system));
  }

  /// Of all devices, beyond what they draw when idle.
  static double working_mw(const placement::Plan& plan) {
    double sum = 0;
    for (const placement::Device& device : plan.devices)
      sum += device.count * (device.power_mw - device.profile.idle_mw.value.mean);
    return sum;
  }

  static std::set<std::string> outputs_in(const ir::Graph& graph) {
    std::set<std::string> names;
    for (const ir::Node& node : graph.nodes) {
      if (const auto* sink = std::get_if<ir::Sink>(&node.op)) names.insert(sink->name);
    }
    return names;
  }

  /// Of a job that has only these outputs, and all that they need; nothing if no plan is feasible.
  std::optional<double> working_mw_alone(const Job& job, const std::set<std::string>& outputs) const {
    std::set<std::string> absent;
    std::vector<ir::NodeId> kept = job.written.nodes.ids();
    std::erase_if(kept, [&](ir::NodeId id) {
      const auto* sink = std::get_if<ir::Sink>(&job.written[id].op);
      return sink != nullptr && !outputs.contains(sink->name) && absent.insert(sink->name).second;
    });
    SystemOptions system = system_for(job.program);
    system.other_jobs.merge(absent);
    Program alone = job.program;
    alone.graph = optimizer::optimize(ir::with_nodes(job.written, kept));
    try {
      return working_mw(plan_program(alone, system, {.reports = false}));
    } catch (const Failure&) {
      return std::nullopt;
    }
  }

  /// The same for two jobs side by side: one with the outputs that the change found, and one with those that it added.
  std::optional<double> working_mw_apart(std::size_t stage) const {
    const std::set<std::string> before = outputs_in(jobs_[stage - 1].written);
    std::set<std::string> found;
    std::set<std::string> added;
    for (const std::string& name : outputs_in(jobs_[stage].written))
      (before.contains(name) ? found : added).insert(name);
    if (found.empty() || added.empty()) return std::nullopt;
    const std::optional<double> first = working_mw_alone(jobs_[stage], found);
    const std::optional<double> second = working_mw_alone(jobs_[stage], added);
    return first && second ? std::optional(*first + *second) : std::nullopt;
  }

  void print_energy(std::size_t stage, core::Time from, core::Time until) const {
    std::vector<std::string> queries = jobs_[stage].files;
    std::erase_if(queries, frontend::is_op_path);
    fmt::print(stderr, "From {} to {}: {}\n", from, until, fmt::join(queries, " "));
    const auto show = [&](double mw) {
      return fmt::format("{} at {}",
                         placement::show(mw * static_cast<double>(until - from) / 1000, placement::Dimension::energy),
                         placement::show(mw, placement::Dimension::power));
    };
    const double shared = working_mw(jobs_[stage].plan);
    fmt::print(stderr, "energy above idle: {} (modelled)\n", show(shared));
    if (const auto apart = stage > 0 ? working_mw_apart(stage) : std::nullopt) {
      fmt::print(stderr, "with the new outputs as a job of their own: {}, so sharing saves {:.0f}% (modelled)\n",
                 show(*apart), 100 * (1 - (shared / *apart)));
    }
  }

  const RunOptions& options_;
  std::deque<Job> jobs_;
  std::set<std::string> all_names_;
};

}  // namespace

void run_changing(const RunOptions& options) { ChangingRun(options).run(); }

}  // namespace eplc::driver
