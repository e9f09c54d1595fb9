#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <charconv>

#include "driver/calibrate/calibrate.h"
#include "driver/commands.h"
#include "driver/deploy/deploy.h"
#include "driver/exit.h"
#include "driver/monitor/decode.h"
#include "driver/monitor/status.h"
#include "driver/pack.h"
#include "ir/diagnostics.h"
#include "runtime/host/error.h"

namespace eplc::driver {
namespace {

using host::UsageError;
using Take = std::function<void(const std::string&)>;

/// An option with one value, which `take` may refuse with a `UsageError`.
CLI::Option* add_value(CLI::App& command, const std::string& name, const char* value, const char* help,
                       const Take& take) {
  const auto take_all = [name, take](const CLI::results_t& values) {
    try {
      for (const std::string& each : values) take(each);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", name, error.what()));
    }
    return true;
  };
  return command.add_option(name, take_all, help)->type_name(value);
}

CLI::Option* add_text(CLI::App& command, const std::string& name, const char* value, const char* help,
                      std::string& to) {
  return add_value(command, name, value, help, [&to](const std::string& text) {
    if (text.empty()) throw UsageError("the value is empty");
    to = text;
  });
}

std::uint64_t parse_count(std::string_view text, std::uint64_t least) {
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error == std::errc{} && end == text.end() && count >= least) return count;
  throw UsageError(fmt::format("'{}' is not a whole number from {} up", text, least));
}

frontend::Define parse_define(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) throw UsageError(fmt::format("'{}' is not NAME=VALUE", text));
  return {text.substr(0, equals), text.substr(equals + 1)};
}

Outage parse_outage(const std::string& text) {
  const std::size_t at = text.rfind('@');
  if (at == std::string::npos) throw UsageError(fmt::format("'{}' is not KEY@FROM or KEY@FROM..UNTIL", text));
  const std::size_t dots = std::min(text.find("..", at), text.size());
  Outage outage{text.substr(0, at), host::parse_instant(text.substr(at + 1, dots - at - 1))};
  if (dots < text.size()) outage.until = host::parse_instant(text.substr(dots + 2));
  return outage;
}

placement::Goal parse_place(std::string_view text) {
  using Kind = placement::Goal::Kind;
  constexpr std::string_view kRandom = "random:";
  if (text.starts_with(kRandom)) return {Kind::random, parse_count(text.substr(kRandom.size()), 0)};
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

CLI::Option* add_queries(CLI::App& command, QueryOptions& query) {
  CLI::Option* files = command.add_option("queries", query.files, "Files of EPL or streaming SQL")->type_name("FILE");
  add_value(command, "--host", "FILE.h", "C++ types and functions that the queries use", [&](const std::string& path) {
    query.host_headers.push_back(path);
  })->take_all();
  add_value(command, "-D", "NAME=VALUE", "A constant, or a parameter's value", [&](const std::string& text) {
    query.defines.push_back(parse_define(text));
  })->take_all();
  command.add_flag_callback("--no-optimize", [&] { query.optimize = false; }, "Keep the queries as they are written");
  add_value(command, "--threads", "N", "The most threads that a run takes (default: the cores, up to 4)",
            [&](const std::string& text) { query.threads = parse_count(text, 1); });
  return files;
}

CLI::App& add_command(CLI::App& app, const char* name, const char* help, QueryOptions& query) {
  CLI::App& command = *app.add_subcommand(name, help);
  add_queries(command, query)->required();
  return command;
}

void add_time(CLI::App& command, host::InputOptions& input) {
  add_value(command, "--time", "COLUMN[:unit]", "The time column, in s, ms, us or ns (default: ts, time or timestamp)",
            [&](const std::string& text) { input.time = host::parse_time_column(text); });
  add_value(command, "--lateness", "DURATION", "How far a row may go back in time (default: 0)",
            [&](const std::string& text) { input.lateness = host::parse_duration(text); });
}

void add_input(CLI::App& command, host::InputOptions& input, host::ReplayOptions& replay) {
  add_value(command, "--input", "[STREAM=]FILE", "CSV or JSON Lines of one stream, or a log; - is standard input",
            [&](const std::string& text) { input.files.push_back(host::parse_input_file(text)); })
      ->take_all();
  add_time(command, input);
  add_value(command, "--start", "TIME", "Where the clock starts (default: the first input time)",
            [&](const std::string& text) { input.start = host::parse_instant(text); });
  command.add_flag("--drain", replay.drain, "Close the open windows at the end of the input");
  add_value(command, "--batch-size", "N", "The most events in one call of the fragment (default: 1024)",
            [&](const std::string& text) { replay.batch_size = parse_count(text, 1); });
}

CLI::Option* add_system(CLI::App& command, SystemOptions& system) {
  CLI::Option* file = add_text(command, "--system", "FILE", "The devices and their links", system.file);
  add_value(command, "--place", "HOW", "cheapest (default), first, last or random:SEED", [&](const std::string& text) {
    system.goal = parse_place(text);
  })->needs(file);
  add_value(command, "--objective", "WHAT", "What to minimise: battery (default), energy, latency, bandwidth or money",
            [&](const std::string& text) { system.objective = parse_objective(text); })
      ->needs(file);
  add_text(command, "--lock", "FILE", "Keep the plan that this lock file holds", system.lock)->needs(file);
  command.add_flag("--replan", system.replan, "Make a new plan, whatever the lock holds")->needs(file);
  add_value(command, "--sample", "[STREAM=]FILE", "A recording on which to measure rates, compression and instructions",
            [&](const std::string& text) { system.sample.files.push_back(host::parse_input_file(text)); })
      ->take_all()
      ->needs(file);
  return file;
}

void add_check(CLI::App& app, CheckOptions& options) {
  CLI::App& command = add_command(app, "check", "Parse and type-check queries", options.query);
  CLI::Option* syntax_only = command.add_flag("--syntax-only", options.syntax_only, "Stop after parsing");
  command.add_flag("--print-graph", options.print_graph, "Print the operator graph")->excludes(syntax_only);
  command.callback([&] { check(options); });
}

void add_run(CLI::App& app, RunOptions& options) {
  CLI::App& command = add_command(app, "run", "Replay input on a virtual clock and print the results", options.query);
  add_input(command, options.input, options.replay);
  add_value(command, "--format", "jsonl|csv", "How results are printed (default: jsonl)",
            [&](const std::string& text) { options.print.format = host::parse_format(text); });
  add_text(command, "--output", "NAME", "Print this output only", options.print.output);
  CLI::Option* system = add_system(command, options.system);
  command.add_flag("--emulate", options.emulate, "Run the cross-built programs under QEMU")->needs(system);
  add_value(command, "--faults", "drop=P,repeat=P,reorder=P,kill=N,seed=S",
            "Spoil packets on every link, and kill nodes",
            [&](const std::string& text) { options.faults = host::parse_faults(text); })
      ->needs(system);
  command.add_flag("--stats", options.stats, "Report what the links and the emulated nodes did")->needs(system);
  add_value(command, "--silent", "KEY@FROM[..UNTIL]", "Hold back the frames of one device of a fleet",
            [&](const std::string& text) { options.outages.push_back(parse_outage(text)); })
      ->take_all()
      ->needs(system);
  command.add_flag("--print-code", options.print_code, "Print the generated C++ and stop")->excludes(system);
  add_value(command, "--split-after", "N", "Split the queries among the threads after N chunks of input",
            [&](const std::string& text) { options.split_after = parse_count(text, 0); })
      ->excludes(system)
      ->group("");
  add_value(command, "--checkpoint-every", "N", "Save and restore all state every N rows",
            [&](const std::string& text) { options.replay.checkpoint_every = parse_count(text, 1); })
      ->excludes(system)
      ->group("");
  command.callback([&] {
    options.system.sample.time = options.input.time;
    options.system.sample.lateness = options.input.lateness;
    options.system.file.empty() ? run(options) : run_placed(options);
  });
}

void add_plan(CLI::App& app, PlanOptions& options) {
  CLI::App& command = add_command(app, "plan", "Choose where each operator runs, and explain why", options.query);
  add_system(command, options.system)->required();
  add_time(command, options.system.sample);
  add_text(command, "-o", "FILE", "Write the report, as .json or .html; - prints the JSON", options.report);
  command.add_flag("--all", options.all, "List every candidate");
  add_value(command, "--why-not", "OPERATOR@NODE", "Explain why an operator does not run on a node",
            [&](const std::string& text) { options.why_not.push_back(text); })
      ->take_all();
  command.callback([&] { plan(options); });
}

void add_diff(CLI::App& app, DiffOptions& options) {
  CLI::App& command = *app.add_subcommand("diff", "Say which nodes need flashing and which state resets");
  add_text(command, "old", "LOCK", "The deployed plan: a lock file, or what eplc compile wrote", options.before)
      ->required();
  add_text(command, "new", "LOCK", "The next one", options.after)->required();
  command.add_flag("--json", options.json, "Print it as JSON");
  command.callback([&] { diff(options); });
}

void add_compile(CLI::App& app, CompileOptions& options) {
  CLI::App& command = add_command(app, "compile", "Write and build a project for each node", options.query);
  add_system(command, options.system)->required();
  add_time(command, options.system.sample);
  add_text(command, "-o", "DIR", "The folder for the plan and the projects", options.folder)->required();
  command.callback([&] { compile(options); });
}

void add_bench(CLI::App& app, BenchOptions& options) {
  CLI::App& command = add_command(app, "bench", "Time the queries on input held in memory", options.query);
  add_input(command, options.input, options.replay);
  command.add_flag("--json", options.json, "Print the figures as JSON");
  command.callback([&] { bench(options); });
}

unsigned parse_pack_threads(const std::string& text) { return std::min<std::uint64_t>(parse_count(text, 1), 256); }

void add_pack(CLI::App& app, PackOptions& options) {
  CLI::App& command = *app.add_subcommand("pack", "Compress columns of a CSV file with the link codecs");
  host::pack::Options& packing = options.packing;
  add_text(command, "file", "FILE.csv", "CSV or flat JSON Lines; - is standard input", options.input)->required();
  add_value(command, "--columns", "\"NAME TYPE, ...\"", "The columns to keep, such as \"x short, y short\"",
            [&](const std::string& text) { packing.layout.columns = host::pack::parse_columns(text); })
      ->required();
  add_text(command, "-o", "FILE.eplz", "The packed file; - is standard output", options.output)->required();
  add_value(command, "--goal", "size|speed", "What to make the most of (default: size)",
            [&](const std::string& text) { options.set_goal(text); });
  add_value(command, "--batch-rows", "N", "Flush a frame every N rows",
            [&](const std::string& text) { packing.batch_rows = parse_count(text, 1); });
  add_value(command, "--max-error", "[COLUMN=]X[%]", "How far a value may move; without COLUMN, all but times and keys",
            [&](const std::string& text) { packing.bounds.push_back(host::pack::parse_bound(text)); })
      ->take_all();
  add_value(command, "--key", "COLUMN", "A column that stays exact under --max-error X", [&](const std::string& text) {
    packing.keys.push_back(text);
  })->take_all();
  add_value(command, "--threads", "N", "For --goal speed: the most threads (default: 1)",
            [&](const std::string& text) { packing.speed.resources.threads = parse_pack_threads(text); });
  add_value(command, "--codec", "NAME", "For --goal speed: one codec for all columns",
            [&](const std::string& text) { options.set_codec(text); });
  add_value(command, "--sharing", "MODE", "For --goal speed: none, neighbours, lock or transactional (default)",
            [&](const std::string& text) { options.set_sharing(text); });
  add_value(command, "--scale", "WHAT", "For --goal speed: let none (default), cores or frequency follow the load",
            [&](const std::string& text) { options.set_scaling(text); });
  command.callback([&] { pack(options); });
}

void add_unpack(CLI::App& app, UnpackOptions& options) {
  CLI::App& command = *app.add_subcommand("unpack", "Print a packed file as CSV");
  add_text(command, "file", "FILE.eplz", "What eplc pack wrote; - is standard input", options.input)->required();
  add_value(command, "--threads", "N", "For a file of --goal speed: the most threads (default: 1)",
            [&](const std::string& text) { options.threads = parse_pack_threads(text); });
  command.callback([&] { unpack(options); });
}

void add_status(CLI::App& app, StatusOptions& options) {
  CLI::App& command = *app.add_subcommand("status", "Show what running nodes have done");
  command.add_option("nodes", options.nodes, "State folders, or HOST:PORT of their metrics")->type_name("NODE");
  add_text(command, "--system", "FILE", "Ask each node that has metrics or a state folder there", options.system);
  CLI::Option* keys =
      add_text(command, "--keys", "FOLDER", "The authority and your certificate, for TLS", options.keys.folder);
  keys->needs(add_text(command, "--as", "NAME", "Whose certificate in that folder to show", options.keys.name));
  command.add_flag("--unencrypted", options.unencrypted, "Use no TLS, also off loopback");
  command.callback([&] { status(options); });
}

void add_decode(CLI::App& app, DecodeOptions& options) {
  CLI::App& command = *app.add_subcommand("decode", "Print a captured link: its frames or, given its plan, its rows");
  add_text(command, "capture", "FILE", "The bytes that went one way; - is standard input", options.capture)->required();
  add_queries(command, options.query);
  add_system(command, options.system);
  command.callback([&] { decode(options); });
}

void add_calibrate(CLI::App& app, CalibrateOptions& options) {
  CLI::App& command = *app.add_subcommand("calibrate", "Fit a profile to measurements of a device's power");
  add_text(command, "measurements", "FILE.csv", "Mean power under several loads", options.measurements)->required();
  add_text(command, "--profile", "NAME|FILE", "The profile to start from", options.profile)->required();
  add_text(command, "--link", "TYPE", "Whose radio sent the frames, if the profile has several", options.link);
  add_text(command, "-o", "FILE.json", "Write the fitted profile", options.output);
  command.callback([&] { calibrate(options); });
}

void add_authority(CLI::App& app, AuthorityOptions& options) {
  CLI::App& command = *app.add_subcommand("ca", "Make a test authority, and certificates for nodes and operators");
  command.add_option("names", options.names, "NODE, NODE/DEVICE or operator:NAME")->type_name("NAME");
  add_text(command, "-o", "FOLDER", "Where they go; what is there already stays", options.folder)->required();
  add_text(command, "--system", "FILE", "Also each of its nodes, and operator:admin", options.system);
  command.add_option("--host", options.hosts, "A DNS name or address that they are also for")
      ->type_name("NAME")
      ->allow_extra_args(false);
  command.callback([&] { make_authority(options); });
}

void add_deploy(CLI::App& app, DeployOptions& options) {
  CLI::App& command = *app.add_subcommand("deploy", "Install compiled programs on their machines, receivers first");
  add_text(command, "folder", "FOLDER", "What eplc compile wrote", options.folder)->required();
  add_text(command, "--keys", "FOLDER", "The authority and your certificate", options.keys)->required();
  add_text(command, "--as", "NAME", "Which operator you are; by default admin", options.operator_name);
  command.add_option("--agent", options.agents, "Where a node's agent is")
      ->type_name("NODE[/DEVICE]=HOST[:PORT]")
      ->allow_extra_args(false);
  command.add_option("--only", options.only, "Leave the others as they are")
      ->type_name("NODE[/DEVICE]")
      ->allow_extra_args(false);
  command.add_flag("--dry-run", options.dry_run, "Only check that the agents would obey");
  command.add_flag("--stop", options.stop, "Stop the programs, and keep their state");
  command.add_flag("--abandon", options.abandon, "Give up on senders that are two plans behind");
  command.callback([&] { deploy(options); });
}

std::string explain(const CLI::ParseError& error, CLI::App& app, const char* first_argument) {
  if (!app.get_subcommands().empty()) {
    return fmt::format("{}\nsee 'eplc {} --help'", error.what(), app.get_subcommands()[0]->get_name());
  }
  std::vector<std::string> commands;
  for (const CLI::App* command : app.get_subcommands({})) commands.push_back(command->get_name());
  const std::string hint = first_argument != nullptr ? ir::did_you_mean(first_argument, commands) : "";
  return fmt::format("the first argument must be one of {}\n{}", CLI::detail::join(commands, ", "),
                     hint.empty() ? "see 'eplc --help'" : hint);
}

}  // namespace

void dispatch(int argc, char** argv) {
  // It reads its own options, since it is also built without eplc.
  if (argc > 1 && argv[1] == std::string_view("agent")) return agent({argv + 2, argv + argc});
  CLI::App app("Compiles stream queries into C++ for wearables, phones, gateways and servers.", "eplc");
  app.set_version_flag("--version", "eplc " EPLC_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->column_width(32);

  CheckOptions check_options;
  RunOptions run_options;
  PlanOptions plan_options;
  DiffOptions diff_options;
  CompileOptions compile_options;
  BenchOptions bench_options;
  PackOptions pack_options;
  UnpackOptions unpack_options;
  CalibrateOptions calibrate_options;
  StatusOptions status_options;
  DecodeOptions decode_options;
  AuthorityOptions authority_options;
  DeployOptions deploy_options;
  add_check(app, check_options);
  add_run(app, run_options);
  add_plan(app, plan_options);
  add_compile(app, compile_options);
  add_diff(app, diff_options);
  add_bench(app, bench_options);
  add_pack(app, pack_options);
  add_unpack(app, unpack_options);
  add_calibrate(app, calibrate_options);
  add_status(app, status_options);
  add_decode(app, decode_options);
  add_authority(app, authority_options);
  add_deploy(app, deploy_options);
  app.add_subcommand("agent", "Take programs from eplc deploy, and keep a node running");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw Failure(Exit::usage, explain(error, app, argv[1]));
  }
}

}  // namespace eplc::driver
