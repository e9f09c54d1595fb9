#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "driver/catalogue/options.h"
#include "driver/history/options.h"
#include "frontend/frontend.h"
#include "placement/search/goal.h"
#include "runtime/host/control/value.h"
#include "runtime/host/link/faults.h"
#include "runtime/host/options.h"

namespace eplc::placement {
struct Lock;
}

// What the command line asks for, where more than one command or file needs to know.
namespace eplc::driver {

/// `--set NAME=VALUE@TIME`
struct VariableChange {
  host::Assignment assignment;
  core::Time time = 0;
};

struct QueryOptions {
  std::vector<std::string> files;
  std::vector<std::string> host_headers;
  std::vector<frontend::Define> defines;
  /// Files with statements that were once taken from a catalogue.
  std::vector<std::string> borrowed;
  /// By path, what stands in for a query file's text.
  std::map<std::string, std::string> texts;
  std::vector<VariableChange> changes;
  bool optimize = true;
  /// 0 leaves it to eplc.
  std::size_t threads = 0;
  /// As in `NativeJob`.
  std::string compiler;
  /// Where streams that the files do not declare are looked for: a catalogue, and a history.
  CatalogueOptions catalogue;
  std::string past;
  /// Whether `@Keep` makes outputs.
  bool keeps = true;
};

struct SystemOptions {
  /// The system file.
  std::string file;
  /// Of `--place` and `--objective`, if they were given.
  std::optional<placement::Goal> goal;
  std::optional<placement::Objective> objective;
  /// The lock file, or empty; whether it is written by itself, and not with a folder; and whether to ignore its plan.
  std::string lock;
  bool writes_lock = true;
  bool replan = false;
  /// Of `--sample`; without files, nothing is measured.
  host::InputOptions sample;
  /// In place of `lock`: the `Plan::lock` of a plan that runs, whose operators stay. Empty if it is the first.
  std::optional<std::string> running;
  /// Streams, outputs and statements that the system file may name, though only other programs have them.
  std::set<std::string> other_jobs;
  /// Has a say in what is kept of `lock`.
  std::function<void(placement::Lock&)> amend_lock;
};

/// `--silent`: the device with this key, or the node of this name, sends nothing for a while.
struct Outage {
  std::string device;
  core::Time from = 0;
  core::Time until = core::kNever;
};

/// `--add` and `--remove`.
struct QueryChange {
  std::string file;
  core::Time time = 0;
  bool adds = true;
};

enum class RunEngine : std::uint8_t { native, flink };

struct RunOptions {
  QueryOptions query;
  host::InputOptions input;
  host::ReplayOptions replay;
  host::PrintOptions print;
  /// How far back revisions may reach; 0 leaves it to the system file.
  std::int64_t history_ms = 0;
  bool print_code = false;
  std::optional<std::uint64_t> split_after;
  /// With a file, the run is placed.
  SystemOptions system;
  bool emulate = false;
  host::Faults faults;
  bool stats = false;
  std::vector<Outage> outages;
  HistoryOptions history;
  std::vector<QueryChange> changes;
  RunEngine engine = RunEngine::native;
  std::optional<std::uint32_t> parallelism;
  bool any_order = false;
};

void run(const RunOptions& options);
void run_placed(const RunOptions& options);
void run_changing(const RunOptions& options);

}  // namespace eplc::driver
