#include <fmt/core.h>

#include <utility>

#include "driver/cli/commands.h"
#include "driver/cli/shared_options.h"
#include "driver/flink/run.h"
#include "driver/revisions.h"
#include "runtime/host/error.h"

namespace eplc::driver {
namespace {

/// What stands before and after the last `@` of a text of that form.
std::pair<std::string, std::string> split_at_time(const std::string& text, const char* form) {
  const std::size_t at = text.rfind('@');
  if (at == std::string::npos || at == 0) throw host::UsageError(fmt::format("'{}' is not {}", text, form));
  return {text.substr(0, at), text.substr(at + 1)};
}

Outage parse_outage(const std::string& text) {
  const auto [key, times] = split_at_time(text, "KEY@FROM or KEY@FROM..UNTIL");
  const std::size_t dots = times.find("..");
  Outage outage{key, host::parse_instant(times.substr(0, dots))};
  if (dots != std::string::npos) outage.until = host::parse_instant(times.substr(dots + 2));
  return outage;
}

VariableChange parse_variable_change(const std::string& text) {
  const auto [assignment, time] = split_at_time(text, "NAME=VALUE@TIME");
  return {host::parse_assignment(assignment), host::parse_instant(time)};
}

void add_placed_options(Command& command, RunOptions& options) {
  add_system(command, options.system);
  command.flag("--emulate", "Run the cross-built programs under QEMU", options.emulate).needs("--system");
  command
      .parsed("--faults", "drop=P,repeat=P,reorder=P,kill=N,seed=S", "Spoil packets on every link, and kill nodes",
              options.faults, host::parse_faults)
      .needs("--system");
  command.flag("--stats", "Report what the links, operators, emulated nodes and revisions did", options.stats);
  command
      .parsed("--silent", "KEY@FROM[..UNTIL]", "Hold back the frames of a node, or of one device of a fleet",
              options.outages, parse_outage)
      .needs("--system");
}

void add_changes(Command& command, RunOptions& options) {
  const auto add = [&](const char* option, const char* help, bool adds) {
    const auto parse = [adds](const std::string& text) {
      const auto [file, time] = split_at_time(text, "FILE@TIME");
      return QueryChange{file, host::parse_instant(time), adds};
    };
    command.parsed(option, "FILE@TIME", help, options.changes, parse)
        .excludes("--silent")
        .excludes("--emulate")
        .excludes("--lock")
        .excludes("--engine")
        .excludes("--keep")
        .excludes("--print-code");
  };
  add("--add", "Add these queries, or this operator, at a time of the input", true);
  add("--remove", "Remove them at that time", false);
}

void add_options_for_tests(Command& command, RunOptions& options) {
  command
      .text("--compiler", "COMMAND", "Compile the generated code with this, such as 'g++ -O1'", options.query.compiler)
      .excludes("--host")
      .hidden();
  command
      .parsed("--split-after", "N", "Split the queries among the threads after N chunks of input", options.split_after,
              parse_whole)
      .excludes("--system")
      .hidden();
  command
      .parsed("--checkpoint-every", "N", "Save and restore all state every N rows", options.replay.checkpoint_every,
              parse_count)
      .excludes("--system")
      .hidden();
}

void run_as_asked(RunOptions& options) {
  options.query.keeps = !options.history.keep.empty() || (!options.system.file.empty() && options.changes.empty() &&
                                                          options.engine == RunEngine::native);
  options.system.sample.time = options.input.time;
  options.system.sample.files_folder = options.input.files_folder;
  options.system.sample.lateness = options.input.lateness;
  if (runs_on_flink(options)) return run_on_flink(options);
  if (!options.changes.empty()) return run_changing(options);
  options.system.file.empty() ? run(options) : run_placed(options);
}

}  // namespace

Command run_command() {
  Command command{"run",
                  "Replay input on a virtual clock and print the results",
                  {"eplc run steps.epl --input Accel=walk.csv",
                   "eplc run load.epl --input log.jsonl --drain --format csv --output total",
                   "eplc run steps.epl --input Accel=walk.csv --system wrist.json --emulate --stats"}};
  auto& options = command.runs<RunOptions>(run_as_asked);
  add_queries(command, options.query).required();
  add_input(command, options.input, options.replay);
  command.parsed("--set", "NAME=VALUE@TIME", "Change a variable at that event time, as eplc set does",
                 options.query.changes, parse_variable_change);
  add_printing(command, options.print);
  add_history(command, options.query, options.history);
  add_catalogue(command, options.query.catalogue);
  add_placed_options(command, options);
  add_engine(command, options);
  command.flag("--print-code", "Print the generated C++ and stop", options.print_code).excludes("--system");
  add_changes(command, options);
  command
      .parsed("--history", "DURATION", "How far back a line may replace, delete or insert a row", options.history_ms,
              parse_history)
      .excludes("--add")
      .excludes("--remove");
  add_options_for_tests(command, options);
  return command;
}

}  // namespace eplc::driver
