#include <fmt/core.h>

#include <algorithm>

#include "driver/cli/commands.h"
#include "driver/cli/shared_options.h"
#include "driver/execution.h"
#include "driver/exit.h"
#include "driver/history/stored_run.h"
#include "runtime/host/instance.h"
#include "runtime/host/recording.h"
#include "runtime/host/services.h"
#include "runtime/host/threads/monitor.h"

namespace eplc::driver {
namespace {

struct BenchOptions {
  QueryOptions query;
  host::InputOptions input;
  host::ReplayOptions replay;
  bool json = false;
};

/// Warm passes go on for `kShortestSeconds`, within these counts.
constexpr std::size_t kFewestPasses = 5;
constexpr std::size_t kMostPasses = 10'000;
constexpr double kShortestSeconds = 0.5;

/// The fragment has written the results to its buffer by the time that they get here.
class ResultCounter final : public host::ResultSink {
 public:
  void take(const eplc_result* /*first*/, std::size_t count) override { results += count; }
  std::uint64_t results = 0;
};

struct Pass {
  double cpu_seconds;
  std::uint64_t results;
  std::vector<std::string> losses;
};

/// Each pass begins with empty state.
Pass time_pass(const core::Descriptor& descriptor, const host::Recording& recording, const BenchOptions& options) {
  ResultCounter counter;
  host::Instance instance(descriptor, options.input.start.value_or(recording.first_time()), counter, host::services());
  const double begin = host::thread_seconds();
  recording.play(instance.fragment());
  host::require_ok(descriptor.finish(instance.fragment(), options.replay.drain));
  const double seconds = std::max(host::thread_seconds() - begin, 1e-9);
  return {seconds, counter.results, instance.losses()};
}

std::vector<double> time_warm_passes(const core::Descriptor& descriptor, const host::Recording& recording,
                                     const BenchOptions& options) {
  std::vector<double> seconds;
  const double end = host::thread_seconds() + kShortestSeconds;
  while (seconds.size() < kFewestPasses || (host::thread_seconds() < end && seconds.size() < kMostPasses)) {
    seconds.push_back(time_pass(descriptor, recording, options).cpu_seconds);
  }
  std::ranges::sort(seconds);
  return seconds;
}

void bench(const BenchOptions& options) {
  const Program program = load_program(options.query);
  const core::Descriptor& descriptor = load_fragment(program);
  const RunOptions run{options.query, options.input};
  const host::Recording recording(descriptor,
                                  *StoredRun(program, run).open_events(host::inputs_of(descriptor), nullptr),
                                  options.replay.batch_size);
  const std::uint64_t events = recording.events();
  if (events == 0) throw Failure(Exit::fault, "the input has no events to time");

  const Pass first = time_pass(descriptor, recording, options);
  print_report({first.losses});
  const std::vector<double> seconds = time_warm_passes(descriptor, recording, options);
  const double rate = static_cast<double>(events) / seconds[seconds.size() / 2];
  if (options.json) {
    fmt::print("{{\"format\":1,\"events\":{},\"results\":{},\"events_per_cpu_s\":{:.0f},\"passes\":{}}}\n", events,
               first.results, rate, seconds.size());
  } else {
    fmt::print("{} events, {} results\n{:.1f} M events per CPU-second, {:.2f} ns each (median of {} warm passes)\n",
               events, first.results, rate / 1e6, 1e9 / rate, seconds.size());
  }
}

}  // namespace

Command bench_command() {
  Command command{
      "bench", "Time the queries on input held in memory", {"eplc bench steps.epl --input Accel=walk.csv --json"}};
  auto& options = command.runs<BenchOptions>(bench);
  add_queries(command, options.query).required();
  options.query.keeps = false;
  add_input(command, options.input, options.replay);
  command.flag("--json", "Print the figures as JSON", options.json);
  return command;
}

}  // namespace eplc::driver
