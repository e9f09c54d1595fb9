#include "placement/stages/scale_out.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "placement/stages/ports.h"
#include "placement/stages/stages.h"
#include "placement/system/quantity.h"

namespace eplc::placement {
namespace {

struct Demand {
  double cores = 0;
  double ram_bytes = 0;

  bool fits(const SystemNode& node) const { return cores <= 1 && ram_bytes <= static_cast<double>(node.ram_bytes); }
  std::string text() const {
    return fmt::format("{:.0f}% of a processor and {} of RAM", std::ceil(100 * cores),
                       show(ram_bytes, Dimension::size));
  }
};

/// There is room to grow fourfold without another job.
std::uint32_t shards_for(const Demand& demand, const SystemNode& node) {
  constexpr double kFewest = 16;
  const double servers = std::max(demand.cores, demand.ram_bytes / static_cast<double>(node.ram_bytes));
  return node.shards.value_or(
      std::bit_ceil(static_cast<std::uint32_t>(std::clamp(std::ceil(4 * servers), kFewest, double{kMostShards}))));
}

/// The planner has priced the operators before the job split any aggregate, so those are left out.
Demand demand_of_single_stage(const Job& job, const Problem& problem, const SystemNode& node) {
  const Stage& last = job.stages.back();
  Demand demand;
  for (const ir::NodeId id : last.role == Stage::Role::single ? problem.graph.nodes.ids() : std::vector<ir::NodeId>()) {
    const ir::Node& planned = problem.graph[id];
    const auto has = [&](std::size_t kind) {
      return std::ranges::any_of(last.graph.nodes, [&](const ir::Node& staged) {
        return staged.statement == planned.statement && staged.op.index() == kind;
      });
    };
    if (!has(planned.op.index()) || has(ir::Op(ir::Combine{}).index())) continue;
    demand.cores += cpu_load(node, effort_of(problem.estimate(id), node, ir::Outlook::mean).instructions);
    demand.ram_bytes += problem.estimate(id).state_bytes;
  }
  return demand;
}

bool keeps_its_stream(const ir::Node& node) {
  const auto* sink = std::get_if<ir::Sink>(&node.op);
  return sink != nullptr && sink->keeping;
}

bool sends_rows_for_want_of_anchor(const Plan& plan, std::uint32_t device) {
  return std::ranges::any_of(plan.devices[device].graph.nodes, [&](const ir::Node& node) {
    const auto* merge = std::get_if<ir::Combine>(&node.op);
    const auto is_received = [&](ir::NodeId input) {
      return std::holds_alternative<ir::Receive>(plan.devices[device].graph[input].op);
    };
    return merge != nullptr && !merge->reference && std::ranges::any_of(node.inputs, is_received);
  });
}

void scale_device(Plan& plan, DeviceId device, const Candidate& candidate, ScaledOut& outcome) {
  const Problem& problem = candidate.scheme->space.problem;
  const SystemNode& node = problem.system[device];
  const Prices prices = prices_of(*candidate.scheme, candidate.placement);
  const Demand whole{cpu_load(node, prices.devices[device].instructions_per_s()),
                     static_cast<double>(prices.memory[device].ram_bytes)};
  if (node.engine == Engine::flink_if_needed && whole.fits(node)) return;
  if (problem.system.history_s || std::ranges::any_of(plan.devices[device].graph.nodes, keeps_its_stream)) {
    outcome.failure = fmt::format("{} cannot run on Flink, which keeps no history and takes no revisions", node.name);
    return;
  }
  const Job& job = plan.devices[device].job.emplace(cut_into_stages(plan, device, {shards_for(whole, node)}));
  outcome.notes.push_back(
      fmt::format("{} needs {}, {}: it runs on Flink, whose checkpoints add to its results' latency.", node.name,
                  whole.text(), whole.fits(node) ? "and its 'engine' says so" : "more than one server holds"));
  std::ranges::move(describe_stages(job, problem.sources), std::back_inserter(outcome.notes));
  if (sends_rows_for_want_of_anchor(plan, device)) {
    outcome.notes.emplace_back(
        "Flink cannot tell devices when a batch began, so they send each row, at more than the price shown; name a "
        "reference point, as in #time_batch(1 min, 0L).");
  }
  const Demand single = demand_of_single_stage(job, problem, node);
  if (single.fits(node)) return;
  outcome.notes.push_back(
      fmt::format("What runs at parallelism 1 needs {}, so the job will fall behind.", single.text()));
  if (node.engine == Engine::flink) return;
  outcome.failure =
      fmt::format("Flink would not help {}: what cannot be partitioned needs {}", node.name, single.text());
  if (!job.hindrances.empty()) *outcome.failure += ". " + describe_stages(job, problem.sources).back();
}

std::string describe_stage(const Stage& stage) {
  const std::vector<std::string> kinds = work_of(stage);
  const std::string work = kinds.empty() ? "passes rows on" : fmt::format("runs {}", fmt::join(kinds, ", "));
  if (stage.shards == 1 && stage.role != Stage::Role::keyed) return work + " at parallelism 1";
  const std::string by = !stage.key.empty() ? stage.key : stage.role == Stage::Role::entry ? "sender" : "turns";
  return fmt::format("{} in {} shard{}, by {}", work, stage.shards, stage.shards == 1 ? "" : "s", by);
}

}  // namespace

std::optional<System> with_flink_where_needed(System system) {
  bool has_any = false;
  for (DeviceId device = 0; device < system.size(); ++device) {
    SystemNode& node = system.nodes[device];
    const bool is_last = std::ranges::count(system.links, device, &SystemLink::from) == 0;
    // A node that is given a part of one core is not meant to grow.
    const bool is_server = node.profile.target == Target::cloud && node.count == 1 && node.cpu.value_or(1) >= 1;
    if (node.engine != Engine::automatic || !is_server || !is_last) continue;
    node.engine = Engine::flink_if_needed;
    has_any = true;
  }
  return has_any ? std::optional(std::move(system)) : std::nullopt;
}

ScaledOut scale_out(Plan& plan, const Candidate& candidate) {
  const System& system = candidate.scheme->system();
  ScaledOut outcome;
  for (DeviceId device = 0; device < system.size(); ++device) {
    if (system[device].scales_out() && can_be_job(plan, device)) scale_device(plan, device, candidate, outcome);
  }
  return outcome;
}

std::vector<std::string> work_of(const Stage& stage) {
  std::vector<std::string> kinds;
  for (const ir::Node& node : stage.graph.nodes) {
    const std::string name = role_of(node.op);
    const bool is_work = !ir::is_one_of<ir::Source, ir::Receive, ir::Send, ir::Rank, ir::Stream, ir::Pick>(node.op);
    if (is_work && std::ranges::count(kinds, name) == 0) kinds.push_back(name);
  }
  return kinds;
}

std::vector<std::string> describe_stages(const Job& job, const ir::Sources& sources) {
  std::vector<std::string> sentences;
  for (const Stage& stage : job.stages) {
    if (stage.role != Stage::Role::ingress)
      sentences.push_back(fmt::format("Stage {} {}.", sentences.size() + 1, describe_stage(stage)));
  }
  for (const auto& [kind, where, reason] : job.hindrances)
    sentences.push_back(fmt::format("The {} at {} runs at parallelism 1: {}.", kind, sources.cite(where), reason));
  return sentences;
}

}  // namespace eplc::placement
