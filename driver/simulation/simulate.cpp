#include "driver/simulation/simulate.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

#include "driver/execution.h"
#include "driver/history/stored_run.h"
#include "driver/progress.h"
#include "driver/simulation/operator_counts.h"
#include "driver/simulation/performance.h"
#include "driver/simulation/shared_inputs.h"
#include "runtime/host/error.h"

namespace eplc::driver {
namespace {

using simulation::Performance;
using simulation::Stage;

std::set<std::string> output_names(const Stage& stage) {
  std::set<std::string> names;
  for (const ir::Node& node : stage.program.graph.nodes) {
    if (const auto* sink = std::get_if<ir::Sink>(&node.op)) names.insert(sink->name);
  }
  return names;
}

/// For each stage, how it prints; nothing if it lacks the one output that is wanted.
std::vector<std::optional<host::PrintOptions>> printing_of(const std::vector<Stage>& stages, host::PrintOptions print) {
  std::set<std::string> all;
  for (const Stage& stage : stages) all.merge(output_names(stage));
  if (stages.size() > 1 && print.format == host::PrintOptions::Format::csv && print.output.empty()) {
    if (all.size() != 1) throw host::UsageError("CSV holds one output; choose it with --output");
    print.output = *all.begin();
  }
  std::vector<std::optional<host::PrintOptions>> each;
  for (const Stage& stage : stages) {
    const bool prints = !all.contains(print.output) || output_names(stage).contains(print.output);
    each.push_back(prints ? std::optional(print) : std::nullopt);
    print.header &= !prints;
  }
  return each;
}

class Simulation {
 public:
  Simulation(const std::vector<Stage>& stages, const RunOptions& options)
      : stages_(stages), options_(options), stored_(stages.front().program, options) {
    const auto printing = printing_of(stages, progress_.make_way(stored_.print_options()));
    for (std::size_t i = 0; i < stages.size(); ++i)
      inputs_.add(performances_.emplace_back(stages[i], options, printing[i]));
    if (!stored_.is_needed()) return;
    simulation::Collator& printer = *current().results();
    printer.divert(*(keeper_ = &stored_.intercept(printer.outputs(), printer)));
  }

  void run(const OnStageStats& on_stats) {
    const auto input = stored_.open_events(inputs_.all(), &progress_);
    host::Events events = input->read();
    times_ = {options_.input.start.value_or(events.size > 0 ? events[0].time : 0)};
    current().begin(times_.front());
    try {
      for (; events.size > 0; events = input->read()) {
        for (const host::Event& event : events) take(event);
        current().catch_up();
        if (keeper_ != nullptr) keeper_->flush();
      }
    } catch (const host::Error&) {
      current().end(false);
      throw;
    }
    current().end(options_.replay.drain);
    close_stage();
    progress_.erase();
    print_report(report(*input));
    for (std::size_t i = 0; options_.stats && i <= stage_; ++i) {
      if (on_stats) on_stats(i, times_[i], times_[i + 1]);
      performances_[i].print_stats();
      for (const auto& [name, calls] : calls_[i]) fmt::print(stderr, "operator {}: {} calls\n", name, calls);
    }
  }

 private:
  Performance& current() { return performances_[stage_]; }

  /// A stage begins after the timers of its time, and before the events.
  void take(host::Event event) {
    while (stage_ + 1 < stages_.size() && stages_[stage_ + 1].from <= event.time) {
      performances_[stage_ + 1].succeed(current(), stages_[stage_ + 1].from);
      close_stage();
      ++stage_;
    }
    event.input = inputs_.position_in(stage_, event.input);
    current().take(event);
  }

  void close_stage() {
    times_.push_back(current().now());
    calls_.push_back(simulation::take_operator_counts());
  }

  host::ReplayReport report(const host::EventSource& input) {
    host::ReplayReport whole = current().report(true);
    for (std::size_t i = 0; i < stage_; ++i) whole.warn(performances_[i].report(false).warnings);
    whole.warn(input.warnings());
    stored_.finish(whole);
    if (keeper_ != nullptr) whole.warn(keeper_->warnings());
    if (stage_ + 1 < stages_.size())
      whole.warn(
          {fmt::format("the input ended at {}, before the change at {}", times_.back(), stages_[stage_ + 1].from)});
    return whole;
  }

  const std::vector<Stage>& stages_;
  const RunOptions& options_;
  StoredRun stored_;
  /// Null unless the run has stores.
  host::ResultSink* keeper_ = nullptr;
  ProgressLine progress_;
  std::deque<Performance> performances_;
  simulation::SharedInputs inputs_;
  std::size_t stage_ = 0;
  /// The start, and then the end of each stage.
  std::vector<core::Time> times_;
  std::vector<simulation::OperatorCounts> calls_;
};

}  // namespace

bool is_of_fleet(const placement::Plan& plan) {
  return plan.per_device || std::ranges::any_of(plan.devices, [](auto& device) {
           return device.count > 1 && !device.graph.nodes.empty();
         });
}

void simulate(const Program& program, const placement::Plan& plan, const RunOptions& options) {
  if (options.emulate)
    fmt::print(stderr,
               "eplc: warning: a fleet runs as native code; to emulate a device, give each node a count of 1\n");
  simulate({Stage(program, plan, 0)}, options, {});
}

void simulate(const std::vector<Stage>& stages, const RunOptions& options, const OnStageStats& on_stats) {
  for (const Stage& stage : stages) {
    const StoredRun stored(stage.program, options);
    if (stages.size() > 1) stored.refuse_if_needed("with --add or --remove");
    if (stage.plan.history.ms > 0) stored.refuse_if_needed("with a history for revisions");
  }
  Simulation(stages, options).run(on_stats);
}

}  // namespace eplc::driver
