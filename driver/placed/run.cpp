#include "driver/placed/run.h"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>

#include "driver/execution.h"
#include "driver/placed/boundary.h"
#include "driver/placed/collector.h"
#include "driver/placed/dispatcher.h"
#include "runtime/host/replica/witness.h"

namespace eplc::driver {
namespace {

/// A node's connection may close at any time, while a closed standard output should end the run as it ends any other.
class QuietPipes {
 public:
  QuietPipes() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }
  QuietPipes(const QuietPipes&) = delete;
  QuietPipes& operator=(const QuietPipes&) = delete;
  ~QuietPipes() {
    pollfd output{STDOUT_FILENO, 0, 0};
    const timespec at_once{};
    if (poll(&output, 1, 0) == 0) sigtimedwait(&signals_, nullptr, &at_once);
    pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr);
  }

 private:
  sigset_t signals_{};
};

PlanOutcome outcome_of(const std::vector<NodeProcess>& nodes, const Collector& collector, bool drain) {
  PlanOutcome outcome;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const NodeReport& report = collector.report(i);
    outcome.nodes.push_back({nodes[i].device, report.totals.value(), nodes[i].image});
    for (const std::string& loss : host::describe_losses(report.totals->stats))
      outcome.report.warnings.push_back(fmt::format("node {}: {}", nodes[i].device->name, loss));
    if (drain) continue;
    for (std::string& note : host::describe_open_windows(report.open_windows))
      outcome.report.notes.push_back(std::move(note));
  }
  return outcome;
}

std::vector<host::Ward> wards_among(const std::vector<NodeProcess>& nodes) {
  std::vector<host::Ward> wards;
  for (const NodeProcess& node : nodes) {
    if (!node.pair.empty())
      wards.push_back(
          {node.device->name, {host::parse_meeting_place(node.pair[0]), host::parse_meeting_place(node.pair[1])}});
  }
  return wards;
}

/// A thread may still be waiting for standard input when a node fails, so it shares the ownership of what it reads
/// with.
struct Input {
  Input(ir::Graph whole, std::int64_t history_ms) : graph(std::move(whole)), boundary(graph, history_ms) {}

  const ir::Graph graph;
  const Boundary boundary;
  std::unique_ptr<host::BatchSource> events;
};

}  // namespace

PlanOutcome run_plan(const Program& program, const placement::Plan& plan, const PlanRun& run,
                     host::ResultSink& results) {
  const auto input = std::make_shared<Input>(program.graph, plan.history.ms);
  const host::Inputs inputs = input->boundary.inputs();
  input->events =
      run.stored != nullptr ? run.stored->open_events(inputs, run.progress) : open_events(program, inputs, run.input);
  Processes processes(program, plan, run.emulate, run.faults);

  const auto load = VirtualLoad::of(plan, input->boundary.inputs(), input->boundary.outputs());
  const QuietPipes quiet;
  host::Station station({});
  host::BlockReader reader(
      station.loop, [input] { return std::move(input->events); },
      run.stored != nullptr ? run.stored->may_wait() : !host::is_repeatable(run.input));
  const auto& dispatcher =
      station.add<Dispatcher>("dispatcher", program.graph, input->boundary.inputs(), reader, processes.nodes(),
                              DispatchOptions{run.input.start, run.drain, run.faults, load.get()});
  const auto& collector = station.add<Collector>("collector", input->boundary.outputs(), processes.nodes(), results,
                                                 run.faults, load.get());
  station.add<host::Witness>("witness", wards_among(processes.nodes()), host::Endpoint::Security::automatic,
                             host::Keys());
  station.run_until([&] { return dispatcher.is_done() && collector.is_done(); });
  dispatcher.throw_if_failed();

  PlanOutcome outcome = outcome_of(processes.nodes(), collector, run.drain);
  outcome.report.warn(reader.warnings());
  outcome.report.warn(results.warnings());
  if (load) load->report(outcome.report, run.stats);
  return outcome;
}

}  // namespace eplc::driver
