#include "driver/cli/shared_options.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/host/error.h"
#include "runtime/host/text/words.h"

namespace eplc::driver {
namespace {

using host::UsageError;

/// Without this, a forgotten option would give a syntax error in a file that holds no queries.
std::string parse_query_file(const std::string& path) {
  static constexpr std::pair<std::string_view, std::string_view> kOthers[] = {
      {".csv", "--input"}, {".tsv", "--input"}, {".jsonl", "--input"}, {".json", "--system"}, {".h", "--host"}};
  for (const auto& [extension, option] : kOthers) {
    if (host::has_extension(path, extension))
      throw UsageError(fmt::format("'{}' is no file of queries; put {} before it", path, option));
  }
  return path;
}

frontend::Define parse_define(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) throw UsageError(fmt::format("'{}' is not NAME=VALUE", text));
  return {text.substr(0, equals), text.substr(equals + 1)};
}

placement::Goal parse_place(std::string_view text) {
  using Kind = placement::Goal::Kind;
  constexpr std::string_view kRandom = "random:";
  if (text.starts_with(kRandom)) return {Kind::random, parse_whole(text.substr(kRandom.size()))};
  for (const Kind kind : {Kind::cheapest, Kind::first, Kind::last}) {
    if (text == placement::Goal{kind}.name()) return {kind};
  }
  throw UsageError(fmt::format("'{}' is not cheapest, first, last or random:SEED", text));
}

placement::Objective parse_objective(const std::string& text) {
  const auto* name = std::ranges::find(placement::kObjectives, text);
  if (name != placement::kObjectives.end())
    return static_cast<placement::Objective>(name - placement::kObjectives.begin());
  throw UsageError(fmt::format("'{}' is not battery, energy, latency, bandwidth or money", text));
}

}  // namespace

Option& add_queries(Command& command, QueryOptions& query) {
  Option& files = command.parsed("queries", "FILE", "Files of EPL or streaming SQL, and operators (.op)", query.files,
                                 parse_query_file);
  command.texts("--host", "FILE.h", "C++ types and functions that the queries use", query.host_headers);
  command.parsed("-D", "NAME=VALUE", "A constant, or a parameter's value", query.defines, parse_define);
  command.flag("--no-optimize", "Keep the queries as they are written", query.optimize, false);
  command.parsed("--threads", "N", "The most threads that a run takes (default: the cores, up to 4)", query.threads,
                 parse_count);
  return files;
}

void add_time(Command& command, host::InputOptions& input) {
  command.parsed("--time", "COLUMN[:unit]", "The time column, in s, ms, us or ns (default: ts, time or timestamp)",
                 input.time, host::parse_time_column);
  command.parsed("--lateness", "DURATION", "How far a row may go back in time (default: 0)", input.lateness,
                 host::parse_duration);
  command.text("--files", "FOLDER", "Where the paths in 'file' fields begin; no other file is read",
               input.files_folder);
}

void add_input(Command& command, host::InputOptions& input, host::ReplayOptions& replay) {
  command.parsed("--input", "[STREAM=]FILE", "CSV or JSON Lines of one stream, or a log; - is standard input",
                 input.files, host::parse_input_file);
  add_time(command, input);
  command.parsed("--start", "TIME", "Where the clock starts (default: the first input time)", input.start,
                 host::parse_instant);
  command.flag("--drain", "Close the open windows at the end of the input", replay.drain);
  command.parsed("--batch-size", "N", "The most events in one call of the fragment (default: 1024)", replay.batch_size,
                 parse_count);
}

void add_printing(Command& command, host::PrintOptions& print) {
  command.parsed("--format", "jsonl|csv", "How results are printed (default: jsonl)", print.format, host::parse_format);
  command.text("--output", "NAME", "Print this output only", print.output);
  command.text("--save-files", "FOLDER", "Save the files in results there, and print their paths", print.files_folder);
}

Option& add_system(Command& command, SystemOptions& system) {
  Option& file = command.text("--system", "FILE", "The devices and their links", system.file);
  command
      .parsed("--place", "cheapest|first|last|random:SEED", "Which feasible plan to take (default: cheapest)",
              system.goal, parse_place)
      .needs("--system");
  command
      .parsed("--objective", "battery|energy|latency|bandwidth|money", "What to minimise (default: battery)",
              system.objective, parse_objective)
      .needs("--system");
  command.text("--lock", "FILE", "Keep the plan that this lock file holds", system.lock).needs("--system");
  command.flag("--replan", "Make a new plan, whatever the lock holds", system.replan).needs("--system");
  command
      .parsed("--sample", "[STREAM=]FILE", "A recording on which to measure rates, compression and instructions",
              system.sample.files, host::parse_input_file)
      .needs("--system");
  return file;
}

}  // namespace eplc::driver
