#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <thread>

#include "driver/commands.h"
#include "driver/execution.h"
#include "driver/exit.h"
#include "driver/placed/boundary.h"
#include "driver/placed/collector.h"
#include "driver/placed/dispatcher.h"
#include "driver/placed/fed_sources.h"
#include "driver/placed/projects.h"
#include "driver/plan.h"

namespace eplc::driver {
namespace {

/// The user's input, on its way to the nodes. Its thread may still be waiting for standard input when a node fails,
/// so it shares the ownership of all that it uses.
struct Feed {
  explicit Feed(Program whole) : program(std::move(whole)), boundary(program.graph) {}

  Program program;
  Boundary boundary;
  std::unique_ptr<host::EventSource> events;
};

/// For this thread only: a closed standard output should still end the run.
void survive_closed_pipes() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

std::future<void> start_dispatching(std::shared_ptr<Feed> feed, Fleet& fleet, const RunOptions& options) {
  auto dispatcher = std::make_unique<Dispatcher>(feed->program.graph, feed->boundary.inputs(), fleet.nodes());
  const host::Events first = feed->events->read();
  const core::Time start = options.input.start.value_or(first.size > 0 ? first[0].time : 0);
  std::packaged_task<void()> task([feed = std::move(feed), dispatcher = std::move(dispatcher), first, start,
                                   drain = options.replay.drain]() mutable {
    survive_closed_pipes();
    // The scripts close with the dispatcher, whether or not it throws.
    std::exchange(dispatcher, nullptr)->run(first, *feed->events, start, drain);
  });
  std::future<void> done = task.get_future();
  std::thread(std::move(task)).detach();
  return done;
}

host::ReplayReport summarize(const std::vector<NodeProcess>& nodes, const std::vector<NodeReport>& reports,
                             bool drain) {
  host::ReplayReport summary;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const std::string& name = nodes[i].device->name;
    if (!reports[i].totals) throw Failure(Exit::fault, fmt::format("node {} lost a link", name));
    for (const std::string& loss : host::describe_losses(reports[i].totals->stats))
      summary.warnings.push_back(fmt::format("node {}: {}", name, loss));
    if (drain) continue;
    for (std::string& note : host::describe_open_windows(reports[i].open_windows))
      summary.notes.push_back(std::move(note));
  }
  return summary;
}

void print_stats(const NodeProcess& node, const host::script::Totals& totals) {
  const std::string& name = node.device->name;
  if (node.image) {
    const bool per_sample = totals.stats.events > 0;
    fmt::print(stderr, "{}: {}, {} B of stack, {:.1f} instructions {} (emulated)\n", name, describe(*node.image),
               totals.stack_bytes,
               static_cast<double>(totals.instructions) / static_cast<double>(per_sample ? totals.stats.events : 1),
               per_sample ? "per sample" : "in all");
  }
  if (!node.receiver.empty())
    fmt::print(stderr, "{} -> {}: {} B in {} frames\n", name, node.receiver, totals.bytes, totals.frames);
}

}  // namespace

void run_placed(const RunOptions& options) {
  Program program = load_program(options.query);
  require_fed_sources(program.graph, options.input);
  const placement::Plan plan = plan_program(program, options.system);
  const auto feed = std::make_shared<Feed>(std::move(program));
  const auto printer = host::make_printer(feed->boundary.outputs(), options.print, STDOUT_FILENO);
  feed->events = open_events(feed->program, feed->boundary.inputs(), options.input);
  Fleet fleet(feed->program, plan, options.emulate);

  std::future<void> dispatched = start_dispatching(feed, fleet, options);
  const std::vector<NodeReport> reports = Collector(feed->boundary.outputs(), fleet.nodes(), *printer).run();
  dispatched.get();

  host::ReplayReport summary = summarize(fleet.nodes(), reports, options.replay.drain);
  summary.warn(feed->events->warnings());
  summary.warn(printer->warnings());
  print_report(summary);
  for (std::size_t i = 0; options.stats && i < reports.size(); ++i) print_stats(fleet.nodes()[i], *reports[i].totals);
}

}  // namespace eplc::driver
